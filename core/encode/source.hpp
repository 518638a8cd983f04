#pragma once

#include "core/data/dataset.hpp"
#include "core/encode/encoder.hpp"
#include "core/model/safetensors.hpp"

namespace bracket {

/// The moments of a seeded sample of a folder's photographs, with a record of how they were made. Cached.
TensorFile source_statistics(Encoder& encoder, const std::filesystem::path& folder, const Taps& taps,
                             const Prompts& prompts, const DeclaredCoding& coding);

/// From a folder of photographs, or a file of `source_statistics`. Throws InputError if the statistics are of another
/// model, other prompts, layers or pooling, or were taken from a picture of the dataset.
Source load_source(Encoder& encoder, const std::filesystem::path& from, const Taps& taps, const Prompts& prompts,
                   const Dataset& dataset);

}  // namespace bracket
