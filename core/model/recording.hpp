#pragma once

#include <functional>
#include <vector>

#include "core/api/tensor.hpp"

namespace bracket {

using TensorFunction = std::function<std::vector<Tensor>(const std::vector<Tensor>&)>;

/// `function(inputs)`, with gradients but without keeping its activations: the backward pass calls it again.
/// Cut a large pass into such pieces, and only one piece is in memory at a time. Otherwise each episode in flight would
/// hold gigabytes. All that the function captures must outlive the result.
std::vector<Tensor> recomputed(TensorFunction function, const std::vector<Tensor>& inputs);

}  // namespace bracket
