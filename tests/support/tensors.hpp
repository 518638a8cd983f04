#pragma once

#include <bracket.hpp>

#include "core/model/tensor_file.hpp"
#include "sensors/io/image.hpp"
#include "tests/support/support.hpp"

namespace bracket::test {

inline Tensors load(const fs::path& file) { return read_tensor_file(file).tensors; }

/// The largest absolute difference. Tensors of different sizes are infinitely far apart.
inline double distance(const Tensor& found, const Tensor& expected) {
    if (found.squeeze().sizes() != expected.squeeze().sizes()) return std::numeric_limits<double>::infinity();
    return (found.squeeze().to(at::kDouble) - expected.squeeze().to(at::kDouble)).abs().max().item<double>();
}

/// The same, relative to the largest expected magnitude.
inline double relative_distance(const Tensor& found, const Tensor& expected) {
    return distance(found, expected) / expected.abs().max().item<double>();
}

inline Image to_image(const Tensor& bytes) {
    const auto dense = bytes.contiguous();
    return cv::Mat(static_cast<int>(dense.size(0)), static_cast<int>(dense.size(1)), CV_8UC3, dense.data_ptr()).clone();
}

inline Tensor to_tensor(const Image& image) {
    const Image dense = image.clone();
    return from_bytes({dense.ptr<char>(), dense.total() * 3}, {image.rows, image.cols, 3}, at::kByte);
}

/// The names that stand before `suffix` in a reference file: its cases.
inline std::vector<std::string> cases_of(const Tensors& tensors, std::string_view suffix) {
    std::vector<std::string> cases;
    for (const auto& [name, tensor] : tensors) {
        if (name.ends_with(suffix)) cases.push_back(name.substr(0, name.size() - suffix.size()));
    }
    return cases;
}

}  // namespace bracket::test
