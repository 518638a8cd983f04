#pragma once

#include <filesystem>

#include "core/api/tensor.hpp"
#include "core/model/architecture.hpp"

namespace bracket {

/// Reads a Hugging Face checkpoint as fp32, checks every shape, and gives CLIP's and the ViT's weights the same names:
///
///     vision.{patches, class_token, positions, pre_norm, final_norm, projection}, head
///     text.{tokens, positions, final_norm, projection}, logit_scale
///     TOWER.blocks.N.{attention_norm, query, key_value, attention_out, mlp_norm, mlp_in, mlp_out}
///
/// A ResNet has vision.stem and vision.stages.S.B.{conv1, conv2, conv3, shortcut}, with the batch norms folded in.
/// Layers end in .weight and, if they have one, .bias.
Tensors read_weights(const std::filesystem::path& file, const Architecture& architecture);

/// Copies of the vision tower's weights whose names contain this text. Throws InputError if there are none.
Tensors copy_vision_weights(const Tensors& weights, std::string_view name_part);

}  // namespace bracket
