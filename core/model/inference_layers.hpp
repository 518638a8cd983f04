#pragma once

#include <memory>

#include "core/model/layers.hpp"
#include "core/model/safetensors.hpp"

namespace bracket {

/// The fastest layers that the backend has for one tower's weights. They give no gradients.
std::unique_ptr<Layers> inference_layers(const StoredTensors& weights, const Tower& tower, const Backend& backend);

}  // namespace bracket
