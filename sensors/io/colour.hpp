#pragma once

#include <opencv2/core/types.hpp>

#include <cmath>

namespace bracket {

/// Linear sRGB to CIE XYZ (IEC 61966-2-1).
inline cv::Matx33d srgb_to_xyz() {
    return {0.4124564, 0.3575761, 0.1804375, 0.2126729, 0.7151522, 0.0721750, 0.0193339, 0.1191920, 0.9503041};
}

/// The row that turns linear sRGB into luminance.
inline cv::Matx13d luminance_weights() { return srgb_to_xyz().row(1); }
inline double luminance(const cv::Scalar& rgb) { return (luminance_weights() * cv::Vec3d(rgb[0], rgb[1], rgb[2]))[0]; }

/// sRGB's curve, from 0 to 1 on both sides.
inline double srgb_to_linear(double code) {
    return code <= 0.04045 ? code / 12.92 : std::pow((code + 0.055) / 1.055, 2.4);
}
inline double linear_to_srgb(double light) {
    return light <= 0.0031308 ? 12.92 * light : (1.055 * std::pow(light, 1 / 2.4)) - 0.055;
}

}  // namespace bracket
