#pragma once

#include <filesystem>

#include "core/api/model.hpp"

// Speed does not depend on the values of weights, so the benchmark needs no download.
namespace bracket {

/// A model of CLIP ViT-B/16's shape, with the tiny CLIP's tokenizer.
void write_random_clip(const std::filesystem::path& folder);

/// A MaPLe checkpoint with the authors' two tokens in three blocks.
void write_random_maple(const std::filesystem::path& file, const ModelShape& model);

}  // namespace bracket
