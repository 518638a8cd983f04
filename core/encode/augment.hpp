#pragma once

#include <cstdint>

#include "sensors/base/random.hpp"
#include "sensors/io/image.hpp"

namespace bracket {

enum class AugMixStep : std::uint8_t {
    autocontrast,
    equalize,
    posterize,
    solarize,
    rotate,
    shear_x,
    shear_y,
    translate_x,
    translate_y
};
inline constexpr int augmix_step_count = 9;

/// One of AugMix's operations, as Pillow computes it, at severity 1. `level` is from 0.1 to 1, and `sign` is 1 or -1.
Image apply_augmix_step(const Image& image, AugMixStep step, double level, int sign);

/// A random blend of the image and three random chains of steps (Hendrycks et al., 2020). It is not rounded to 8 bits.
cv::Mat3f augmix(const Image& image, Random random);

/// Random brightness, contrast, gamma and colour, as an editor would apply them to the finished picture.
Image jitter_photometry(const Image& image, Random random);

}  // namespace bracket
