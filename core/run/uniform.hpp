#pragma once

#include <ATen/ops/empty.h>

#include <algorithm>

#include "core/api/tensor.hpp"
#include "sensors/base/random.hpp"

namespace bracket {

/// The first `count` uniform draws of a stream, as doubles.
inline Tensor uniform_tensor(Random random, int count) {
    auto values = at::empty({count}, at::kDouble);
    std::generate_n(values.data_ptr<double>(), count, [&] { return random.uniform(); });
    return values;
}

}  // namespace bracket
