#pragma once

#include <memory>

#include "core/model/layers.hpp"

namespace bracket {

/// The fastest layers that the backend has, which give no gradients. On a CPU they are oneDNN's, on weights packed
/// once, and each call runs on the calling thread. `tower` is "vision" or "text".
std::unique_ptr<Layers> inference_layers(const Tensors& weights, const std::string& tower, const Backend& backend);

}  // namespace bracket
