#pragma once

#include <functional>
#include <string_view>

#include "core/api/tensor.hpp"

namespace bracket {

/// Gives the flat storage that a pickle refers to by key.
using StorageReader = std::function<Tensor(const std::string& key, at::ScalarType type, std::int64_t elements)>;

/// The tensors in the pickle of a torch.save file, with the keys of nested dictionaries joined by dots.
/// Nothing is imported or called: every object other than a dictionary or a tensor is skipped.
Tensors unpickle_tensors(std::string_view pickle, const StorageReader& read_storage);

}  // namespace bracket
