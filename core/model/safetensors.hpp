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
std::string to_safetensors(const TensorFile& file);

/// A tensor's elements in row-major order, and back.
std::string to_bytes(const Tensor& tensor);
Tensor from_bytes(std::string_view bytes, at::IntArrayRef shape, at::ScalarType type);

}  // namespace bracket
