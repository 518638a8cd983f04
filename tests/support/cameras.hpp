#pragma once

#include <opencv2/core.hpp>

#include "sensors/camera/studio.hpp"
#include "sensors/io/setting.hpp"
#include "tests/support/support.hpp"

namespace bracket::test {

/// A shipped camera and rig, with changes such as "camera.sensor.prnu = 0".
inline Studio studio_of(const std::string& camera, const std::string& rig,
                        const std::vector<std::string>& assignments = {}) {
    Setting changes;
    for (const auto& assignment : assignments) changes.assign(assignment, "test");
    return {find_profile("cameras", camera, camera), find_profile("rigs", rig, rig), changes};
}

/// The EOS RP behind a perfect lens, with daylight white balance and no processing after the tone curve.
inline CameraProfile plain_eos_rp() {
    auto camera = studio_of("canon-eos-rp", "free").camera;
    camera.lens = {.focal_length_mm = 50};
    camera.isp = {.tone_curve = camera.isp.tone_curve};
    return camera;
}

/// The same with a monochrome sensor of this size, whose 16 bits have next to no noise.
inline CameraProfile noiseless(cv::Size size, double pitch_um) {
    auto camera = plain_eos_rp();
    camera.sensor = {.width_px = size.width,
                     .height_px = size.height,
                     .pixel_pitch_um = pitch_um,
                     .mosaic = Mosaic::mono,
                     .full_well_e = 1e9,
                     .white_dn = 65535};
    return camera;
}

/// A grey scene whose values are shares of the luminance that clips at this exposure.
inline Scene grey_scene(const cv::Mat1f& shares, const Exposure& exposure) {
    Scene scene;
    const cv::Mat cd_m2 = shares * (120 / exposure.brightness());
    cv::merge(std::vector(3, cd_m2), scene.subject_cd_m2);
    return scene;
}

/// RAW as shares of full scale.
inline cv::Mat1f shares_of(const Raw& raw) {
    cv::Mat1f shares;
    raw.values.convertTo(shares, CV_32F, 1 / (raw.white_dn - raw.black_dn),
                         -raw.black_dn / (raw.white_dn - raw.black_dn));
    return shares;
}

inline double variance_of(const cv::Mat& values) {
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(values, mean, deviation);
    return deviation[0] * deviation[0];
}

}  // namespace bracket::test
