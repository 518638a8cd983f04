#pragma once

#include <filesystem>

#include "core/model/architecture.hpp"
#include "core/model/safetensors.hpp"

namespace bracket {

/// A Hugging Face checkpoint, with every shape checked. A weight is only read when it is asked for, and is not kept, so
/// a run pays for none that it does not use. CLIP and the ViT have the same names:
///
///     vision.{patches, class_token, positions, pre_norm, final_norm, projection}, head
///     text.{tokens, positions, final_norm, projection}, logit_scale
///     TOWER.blocks.N.{attention_norm, query, key_value, attention_out, mlp_norm, mlp_in, mlp_out}
///
/// A ResNet has vision.stem and vision.stages.S.B.{conv1, conv2, conv3, shortcut}, with the batch norms folded in.
/// Layers end in .weight and, if they have one, .bias.
class Weights {
public:
    Weights() = default;
    /// Some that are already in memory.
    Weights(const Tensors& tensors);
    Weights(const std::filesystem::path& file, const Architecture& architecture);

    /// In fp32 on the CPU. Do not change it in place.
    [[nodiscard]] Tensor at(const std::string& name) const { return stored_.at(name).read(); }
    /// Those whose names start with this, unread.
    [[nodiscard]] StoredTensors of(std::string_view tower) const;

private:
    StoredTensors stored_;
};

Tensors read_all(const StoredTensors& weights);

/// Copies of the vision tower's weights whose names contain this text. Throws InputError if there are none.
Tensors copy_vision_weights(const Weights& weights, std::string_view name_part);

}  // namespace bracket
