#pragma once

#include <functional>
#include <vector>

#include "core/api/model.hpp"
#include "core/model/layers.hpp"

namespace bracket {

/// Tokenised sentences, packed for the text tower.
///
/// A token sees only those before it, so sentences that start alike can share those rows, and none needs padding.
/// Each batch entry is a small prefix tree, in which the mask lets a row see its ancestors. ImageNet's prompts take
/// about 4,300 rows this way, against 77,000 when padded.
class Sentences {
public:
    /// Each ends with its end token, whose row gives its feature.
    explicit Sentences(const std::vector<std::vector<int>>& sentences);

    /// Gives the layers to run on, which may depend on whether gradients are being recorded.
    using LayerSource = std::function<const Layers&()>;

    /// Unit features [sentences, feature size] on the CPU, with gradients for the prompts. Equal sentences get equal
    /// bits.
    [[nodiscard]] Tensor features(const LayerSource& layers, const Tower& tower, const Prompts& prompts) const;

    [[nodiscard]] std::int64_t rows() const { return tokens_.numel(); }

private:
    /// Of the distinct sentences that end in these trees.
    [[nodiscard]] Tensor features_in(std::int64_t first_tree, std::int64_t end_tree, const Layers& layers,
                                     const Tower& tower, const Prompts& prompts) const;
    Tensor tokens_;     // [trees, rows]
    Tensor positions_;  // [trees, rows]
    Tensor mask_;       // [trees, 1, rows, rows]
    Tensor end_rows_;   // [distinct sentences], counted through all the trees
    Tensor distinct_;   // [sentences], into end_rows_
};

}  // namespace bracket
