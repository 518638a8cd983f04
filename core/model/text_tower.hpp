#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "core/api/model.hpp"
#include "core/model/layers.hpp"
#include "core/model/recording.hpp"
#include "core/store/hash.hpp"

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

    /// Unit features [sentences, feature size] on the CPU, with gradients for the prompts. Equal sentences get equal
    /// bits. The layers must outlive this object.
    ///
    /// Tuning starts from the same prompts in every episode. So the first pass with prompts of each shape is kept, and
    /// a later call with those prompts costs only its backward pass.
    [[nodiscard]] Tensor features(const Layers& layers, const Tower& tower, const Prompts& prompts) const;

    [[nodiscard]] std::int64_t rows() const { return tokens_.numel(); }

private:
    using Pieces = std::vector<std::shared_ptr<const Recording>>;
    struct FirstPass {
        Hash prompts;
        Pieces pieces;
    };

    [[nodiscard]] Pieces record(const Layers& layers, const Tower& tower, const Prompts& prompts) const;
    [[nodiscard]] Pieces recall_or_record(const Layers& layers, const Tower& tower, const Prompts& prompts) const;
    /// The features of the `end_rows_` of these trees, flattened.
    [[nodiscard]] Tensor features_in(std::int64_t first_tree, std::int64_t end_tree, const Layers& layers,
                                     const Tower& tower, const Prompts& prompts) const;

    Tensor tokens_;     // [trees, rows]
    Tensor positions_;  // [trees, rows]
    Tensor mask_;       // [trees, 1, rows, rows]
    Tensor end_rows_;   // [trees, most sentences in a tree], padded with row 0
    Tensor places_;     // [sentences], into the flattened end_rows_
    std::vector<std::int64_t> tree_sizes_;
    mutable std::mutex mutex_;
    mutable std::map<Hash, FirstPass> first_passes_;
};

}  // namespace bracket
