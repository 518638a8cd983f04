#pragma once

#include <filesystem>

#include "core/model/safetensors.hpp"

namespace bracket {

/// Reads a safetensors or torch.save file. Throws InputError, naming the file, if it is damaged.
TensorFile read_tensor_file(const std::filesystem::path& file);

/// The same, but it only reads a tensor when asked, from any thread. That too throws InputError, if the tensor is
/// damaged or the file has changed.
StoredTensors index_tensor_file(const std::filesystem::path& file);

}  // namespace bracket
