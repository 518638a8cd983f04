#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/api/tensor.hpp"

namespace bracket {

/// The content of a safetensors file.
struct TensorFile {
    Tensors tensors;
    std::map<std::string, std::string> metadata;
};

/// Throws if the bytes are not a whole safetensors file.
TensorFile parse_safetensors(std::string_view bytes);
/// Every tensor must be undefined, or pass `can_be_saved`.
std::string to_safetensors(const TensorFile& file);

bool can_be_saved(const std::string& name, const Tensor& tensor);

/// A tensor's elements in row-major order, and back.
std::string to_bytes(const Tensor& tensor);
Tensor from_bytes(std::string_view bytes, at::IntArrayRef shape, at::ScalarType type);

}  // namespace bracket
