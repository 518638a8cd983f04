#pragma once

#include <cstdint>

#include "core/api/tensor.hpp"
#include "core/model/architecture.hpp"

/// The work between a CPU's matrix products, in vector code. A row's result depends on no other row.
namespace bracket {

/// Consecutive numbers in fp32 or bf16.
struct Reals {
    void* data = nullptr;
    bool is_bf16 = false;

    /// Those of a dense tensor, from this element on.
    static Reals of(const Tensor& tensor, std::int64_t first = 0) {
        return {static_cast<char*>(tensor.data_ptr()) + (first * tensor.element_size()),
                tensor.scalar_type() == at::kBFloat16};
    }
};

/// The softmax of `scale` x each row of `scores`, which it overwrites. The rows of both results start `stride` apart,
/// and those of the mask `columns` apart. The mask is true where a score counts, or null.
void softmax_rows(float* scores, const bool* mask, int rows, int columns, int stride, float scale, Reals weights);

/// In place. GELU is within 3e-5, so this is not for fp32 results.
void activate(Reals values, std::int64_t count, Activation activation);

/// What `quantise_row` adds to each integer, since oneDNN takes unsigned rows.
inline constexpr int quantised_zero = 128;

/// Rotates a row, rounds it to whole multiples of a step, at most `levels` either way, and returns the step.
/// The rotation is a fixed orthogonal one, so it keeps dot products. It spreads a channel that is far larger than the
/// rest, which would set the step for them all, over 16.
float quantise_row(Reals values, int count, int levels, std::uint8_t* bytes);

/// What turns the integer sums of a linear layer into its outputs. The arrays have a value for each.
struct Epilogue {
    const float* steps;
    const float* biases;
    Activation activation;
};

/// Writes a row's outputs, or adds them, with no activation, to those that are there.
void dequantise_row(Reals sums, int count, float step, const Epilogue& epilogue, bool accumulate, Reals outputs);

}  // namespace bracket
