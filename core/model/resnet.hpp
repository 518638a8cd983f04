#pragma once

#include "core/model/vision_tower.hpp"

namespace bracket {

/// Runs normalised views through a ResNet. Layer 0 is the stem's output, and layers 1 to 4 are the stages', with a
/// token for each position.
ForwardPass run_resnet(const Layers& layers, const Architecture& model, const Tensor& views,
                       const VisionRequest& request);

}  // namespace bracket
