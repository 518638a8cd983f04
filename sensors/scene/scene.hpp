#pragma once

#include <opencv2/core/mat.hpp>

namespace bracket {

/// The light that reaches the lens: a subject in the middle of the frame, and even surroundings.
/// Only the subject is rendered. The surroundings matter to the light meter.
struct Scene {
    cv::Mat3f subject_cd_m2;  ///< linear RGB with sRGB's primaries, scaled so that a grey's channels are its luminance
    double frame_fraction = 1;  ///< the share of the frame's area that the subject covers
    double surround_cd_m2 = 0;
};

/// The luminance of linear sRGB.
inline double luminance(const cv::Scalar& rgb) { return (0.2126 * rgb[0]) + (0.7152 * rgb[1]) + (0.0722 * rgb[2]); }

}  // namespace bracket
