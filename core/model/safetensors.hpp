#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/api/tensor.hpp"
#include "core/store/hash.hpp"

namespace bracket {

/// The content of a safetensors file.
struct TensorFile {
    Tensors tensors;
    std::map<std::string, std::string> metadata;
};

/// A tensor that has not been read. Each call reads it anew.
struct StoredTensor {
    std::vector<std::int64_t> shape;
    std::function<Tensor()> read;
};
using StoredTensors = std::map<std::string, StoredTensor>;

/// These throw if the bytes are not a whole safetensors file. The bytes must outlive the index.
StoredTensors index_safetensors(std::string_view bytes);
TensorFile parse_safetensors(std::string_view bytes);
/// Every tensor must be undefined, or pass `can_be_saved`.
std::string to_safetensors(const TensorFile& file);

bool can_be_saved(const std::string& name, const Tensor& tensor);

/// A tensor's elements in row-major order, and back.
std::string to_bytes(const Tensor& tensor);
Tensor from_bytes(std::string_view bytes, at::IntArrayRef shape, at::ScalarType type);

/// Of the tensors' shapes and values.
Hash hash_tensors(const std::vector<Tensor>& tensors);

}  // namespace bracket
