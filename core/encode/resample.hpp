#pragma once

#include "core/model/architecture.hpp"
#include "sensors/io/image.hpp"

namespace bracket {

/// Resizes as Pillow does, bit for bit, and returns the part `keep` of the result. OpenCV and LibTorch use other
/// kernels and no antialiasing, which is enough to change a model's answers.
Image resample(const Image& image, cv::Size size, Filter filter, cv::Rect keep);

}  // namespace bracket
