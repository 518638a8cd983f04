#pragma once

#include <functional>

#include "core/model/layers.hpp"

namespace bracket {

/// What differs between two passes through a stack of blocks.
struct Pass {
    int depth = 0;                  ///< how many blocks to run
    bool first_token_only = false;  ///< the last block run skips the work for all other tokens
    Tensor kept_rows;               ///< [batch, rows]: if defined, it does so for all but these
    Tensor mask;                    ///< [batch, 1, tokens, tokens], true where a token may look; or undefined
    /// Sees, and may replace, the tokens that enter each block and those that leave the last.
    std::function<void(int layer, Tensor& tokens)> visit;
};

/// Runs pre-norm transformer blocks on fp32 tokens [batch, tokens, width], which it may overwrite.
Tensor run_blocks(const Layers& layers, const std::string& tower_name, const Tower& tower, Tensor tokens,
                  const Pass& pass);

/// About how much a pass with gradients holds on to for its backward pass.
std::int64_t activation_bytes(const Tower& tower, std::int64_t batch, std::int64_t tokens);

/// The unit features of final tokens [rows, width], or just their norm in a tower that has no projection.
Tensor project(const Layers& layers, const std::string& tower_name, const Tower& tower, const Tensor& tokens);

}  // namespace bracket
