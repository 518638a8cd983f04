#pragma once

#include <vector>

#include "core/model/architecture.hpp"
#include "sensors/io/image.hpp"

namespace bracket {

/// Along one axis, the input pixels that make each output pixel, as Pillow weighs them.
struct Footprints {
    static constexpr int weight_bits = 22;

    /// For the outputs `keep` of `output_size`.
    Footprints(int input_size, int output_size, Filter filter, cv::Range keep);

    [[nodiscard]] int outputs() const { return static_cast<int>(firsts.size()); }
    [[nodiscard]] int size(int output) const { return starts[output + 1] - starts[output]; }
    /// All the inputs that are used.
    [[nodiscard]] cv::Range span() const { return {firsts.front(), firsts.back() + size(outputs() - 1)}; }

    std::vector<int> firsts;     ///< each output's first input
    std::vector<int> starts{0};  ///< where each output's weights start, and then where the last ones end
    std::vector<int> weights;    ///< in fixed point
};

/// Resizes as Pillow does, bit for bit, and returns the part `keep` of the result. OpenCV and LibTorch use other
/// kernels and no antialiasing, which is enough to change a model's answers.
Image resample(const Image& image, cv::Size size, Filter filter, cv::Rect keep);

}  // namespace bracket
