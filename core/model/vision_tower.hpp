#pragma once

#include "core/api/model.hpp"
#include "core/model/layers.hpp"

namespace bracket {

struct VisionRequest {
    Prompts prompts;
    std::vector<int> layers;  ///< the layers whose tokens are wanted
    bool features = true;     ///< if not, the pass stops at the last of those layers

    /// How many blocks this takes. Throws if the tower lacks one of the layers.
    [[nodiscard]] int depth(const Tower& tower) const;
};

/// Runs normalised views [batch, 3, side, side] through CLIP's or a classifier's vision tower.
/// The results are on the layers' device.
ForwardPass run_vision_tower(const Layers& layers, const Architecture& model, const Tensor& views,
                             const VisionRequest& request);

}  // namespace bracket
