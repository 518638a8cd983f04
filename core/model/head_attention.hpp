#pragma once

#include "core/api/tensor.hpp"

namespace bracket {

/// `Layers::attend` on dense CPU tensors in fp32 or bf16, without gradients. It takes one head of one view at a time,
/// so that the scores never leave the core's cache.
Tensor attend_head_by_head(const Tensor& queries, const Tensor& keys_values, int heads, const Tensor& mask);

}  // namespace bracket
