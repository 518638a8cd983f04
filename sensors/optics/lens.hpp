#pragma once

#include <opencv2/core/mat.hpp>

namespace bracket {

/// The lens equation's lumped constant: illuminance on the sensor is q·L/N² lux. It holds pi/4, the glass's
/// transmittance and typical vignetting (ISO 12232).
inline constexpr double lens_q = 0.65;

/// Blurs linear RGB by the Airy pattern of a round aperture, each channel at its own wavelength.
cv::Mat3f diffract(const cv::Mat3f& image, double f_number, double pixel_pitch_um);

}  // namespace bracket
