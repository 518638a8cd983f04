#pragma once

#include "core/api/model.hpp"

namespace bracket {

/// MaPLe's learned prompts (Khattak et al., CVPR 2023): text prompts for CLIP's first blocks, and a linear map from
/// each to a visual prompt.
class BRACKET_API Maple {
public:
    Maple() = default;
    /// From the tensors of a checkpoint as its authors publish it. `class_token` is that of the model's vision tower,
    /// of which checkpoints carry a copy. Throws InputError if the checkpoint is not MaPLe's, or is for another model.
    Maple(const Tensors& checkpoint, const ModelShape& model, const Tensor& class_token);

    /// A copy whose tensors require gradients.
    [[nodiscard]] Maple trainable() const;
    /// By their names in the checkpoint.
    [[nodiscard]] const Tensors& parameters() const { return parameters_; }

    [[nodiscard]] Prompts text_prompts() const;
    [[nodiscard]] Prompts visual_prompts() const;

private:
    Tensors parameters_;
    int depth_ = 0;
};

}  // namespace bracket
