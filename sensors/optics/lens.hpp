#pragma once

#include <opencv2/core/mat.hpp>

#include <vector>

#include "sensors/optics/separable.hpp"

// Each step works on one colour's plane, in linear light. `pitch_um` is the size of that plane's pixels on the sensor.
namespace bracket {

/// A share of the light that is scattered into a Gaussian halo.
struct Bloom {
    double share = 0;
    double sigma_um = 0;
};

struct Lens {
    double focal_length_mm = 50;
    double vignetting = 0;     ///< the power of cos⁴ of the field angle; 1 is a thin lens
    double veiling_glare = 0;  ///< the share of the light that is spread over the whole frame
    std::vector<Bloom> blooms;
    double softness_um = 0;  ///< the sigma of a Gaussian that stands for its aberrations
};

/// Darkens a plane that is centred on the axis.
void vignette(cv::Mat1f& plane, const Lens& lens, double pitch_um);

/// Adds bloom and veiling glare. `surround` is the value outside the plane, and `frame_mean` the whole frame's mean.
void add_glare(cv::Mat1f& plane, const Lens& lens, double pitch_um, double surround, double frame_mean);

/// Blurs by the Airy pattern of a round aperture, and by a Gaussian. Only `rows` of the result are set.
cv::Mat1f diffract(const cv::Mat1f& plane, double wavelength_um, double f_number, double gaussian_um, double pitch_um,
                   Rows rows = {});

}  // namespace bracket
