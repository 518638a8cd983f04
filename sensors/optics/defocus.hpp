#pragma once

#include <opencv2/core/mat.hpp>

namespace bracket {

/// The diameter of each depth's circle of confusion on the sensor, at f/1. It is negative in front of the focus.
cv::Mat1f confusion_at_f1_um(const cv::Mat1f& depth_m, double focus_m, double focal_length_mm);

/// Blurs each part of a plane by a disc of its own diameter. `diameters_px` is stretched over the plane.
/// Depths are taken in layers from the back, so that a blurred background does not spill over a sharp foreground.
cv::Mat1f defocus(const cv::Mat1f& plane, const cv::Mat1f& diameters_px);

}  // namespace bracket
