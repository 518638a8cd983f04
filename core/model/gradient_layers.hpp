#pragma once

#include <memory>

#include "core/model/layers.hpp"

namespace bracket {

/// The fastest layers on this device that give gradients. They are in fp32, and share weights that are already there.
std::unique_ptr<Layers> gradient_layers(const Tensors& weights, c10::Device device);

}  // namespace bracket
