#pragma once

#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>

#include <map>
#include <string>

/// Plugins are built with hidden visibility. This marks what they share with the harness.
#define BRACKET_API __attribute__((visibility("default")))

namespace bracket {

/// Every tensor that a plugin gets or gives is on the CPU. The harness moves work to the device.
using Tensor = at::Tensor;
using Tensors = std::map<std::string, Tensor>;

}  // namespace bracket
