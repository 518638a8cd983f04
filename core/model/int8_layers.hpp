#pragma once

#include <memory>

#include "core/model/layers.hpp"
#include "core/model/safetensors.hpp"

namespace bracket {

/// Packed layers whose blocks multiply 8-bit integers, with a step for each output channel and for each token.
/// The patches, attention and projection stay in the backend's type, and the residual in fp32.
std::unique_ptr<Layers> int8_layers(const StoredTensors& tower, const Backend& backend);

}  // namespace bracket
