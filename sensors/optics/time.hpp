#pragma once

#include <opencv2/core/mat.hpp>

#include "sensors/scene/scene.hpp"

namespace bracket {

/// The mean of a plane as it travels this far, centred on where it is.
cv::Mat1f smear(const cv::Mat1f& plane, cv::Vec2d travel_px);

/// What a rolling shutter sees of a plane that travels this far between the starts of two rows.
cv::Mat1f skew(const cv::Mat1f& plane, cv::Vec2d travel_px_per_row);

/// The mean of flickering light over an exposure that starts at this time, relative to its long-run mean.
double flicker_gain(const Flicker& flicker, double start_s, double shutter_s);

}  // namespace bracket
