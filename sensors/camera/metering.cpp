#include "sensors/camera/metering.hpp"

#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>

namespace bracket {
namespace {

/// The reflected-light meter's constant: a metered exposure has N²/t = L·ISO/K (ISO 2720).
constexpr double meter_k = 12.5;
constexpr double spot_frame_fraction = 0.027;

}  // namespace

double meter_cd_m2(const Scene& scene, Metering metering) {
    const double metered_fraction = metering == Metering::spot ? spot_frame_fraction : 1;
    const double subject_share = std::min(scene.frame_fraction / metered_fraction, 1.0);
    const double side_share = std::sqrt(std::min(metered_fraction / scene.frame_fraction, 1.0));
    const auto& subject = scene.subject_cd_m2;
    const cv::Size seen(cvCeil(subject.cols * side_share), cvCeil(subject.rows * side_share));
    const cv::Rect centre({(subject.cols - seen.width) / 2, (subject.rows - seen.height) / 2}, seen);
    return (subject_share * luminance(cv::mean(subject(centre)))) + ((1 - subject_share) * scene.surround_cd_m2);
}

Exposure program_exposure(double luminance_cd_m2, const CameraProfile& camera) {
    const double wanted = meter_k / std::max(luminance_cd_m2, 1e-12);
    Exposure exposure{.iso = camera.iso.low, .shutter_s = camera.shutter_s.low, .f_number = camera.f_number.high};
    const auto shortfall = [&] { return std::max(wanted / exposure.brightness(), 1.0); };
    exposure.f_number = std::max(exposure.f_number / std::sqrt(shortfall()), camera.f_number.low);
    exposure.shutter_s = std::min(exposure.shutter_s * shortfall(), camera.auto_slowest_shutter_s);
    exposure.iso = std::min(exposure.iso * shortfall(), camera.auto_highest_iso);
    exposure.shutter_s = std::min(exposure.shutter_s * shortfall(), camera.shutter_s.high);
    return exposure;
}

}  // namespace bracket
