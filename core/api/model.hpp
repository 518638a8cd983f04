#pragma once

#include <vector>

#include "core/api/tensor.hpp"

namespace bracket {

/// Learned tokens, [tokens, width] for each of a tower's first blocks, as in MaPLe.
/// Text prompts replace the words after the start token. Visual prompts follow the patches.
using Prompts = std::vector<Tensor>;

/// A model's sizes. Those of the text tower are 0 for a classifier.
struct ModelShape {
    int blocks = 0;
    int tokens = 0;
    int width = 0;
    int feature_size = 0;
    int text_blocks = 0;
    int text_width = 0;

    [[nodiscard]] bool has_text_tower() const { return text_blocks > 0; }
};

/// The model's last step, from features to logits over the task's classes.
struct BRACKET_API Head {
    Tensor class_features;  ///< [classes, feature size]: CLIP's text features, or the rows of a classifier's head
    Tensor bias;            ///< [classes], or undefined
    double scale = 1;       ///< CLIP's logit scale

    [[nodiscard]] Tensor logits(const Tensor& features) const;
    /// The same with other class features, such as those of tuned prompts.
    [[nodiscard]] Tensor logits(const Tensor& features, const Tensor& other_class_features) const;
};

/// Changes to the vision tower for one differentiable pass. The model itself never changes.
struct Tuning {
    Prompts prompts;
    Tensors weights;  ///< these stand in for the model's weights of the same names
};

struct ForwardPass {
    Tensor features;
    std::vector<Tensor> layers;  ///< [views, tokens, width] for each layer that was asked for
};

}  // namespace bracket
