#include "sensors/camera/simulator.hpp"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>

#include "sensors/camera/metering.hpp"
#include "sensors/optics/lens.hpp"

namespace bracket {
namespace {

/// Resamples the subject to the pixels that it covers, in whole Bayer cells.
cv::Mat3f project(const Scene& scene, const Sensor& sensor, int binning) {
    const auto& subject = scene.subject_cd_m2;
    const double covered_px = scene.frame_fraction * sensor.width_px * sensor.height_px;
    const double scale = std::sqrt(covered_px / static_cast<double>(subject.total())) / binning;
    const auto even_side = [&](int side) { return 2 * std::max(cvRound(side * scale / 2), 2); };
    cv::Mat3f projected;
    cv::resize(subject, projected, {even_side(subject.cols), even_side(subject.rows)}, 0, 0,
               scale < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
    return projected;
}

}  // namespace

Simulator::Simulator(CameraProfile camera, Scene scene, int binning)
    : camera_(std::move(camera)),
      scene_(std::move(scene)),
      binning_(binning),
      isp_(camera_.sensor, camera_.tone_curve),
      projected_cd_m2_(project(scene_, camera_.sensor, binning)) {}

Exposure Simulator::meter(Metering metering) const { return program_exposure(meter_cd_m2(scene_, metering), camera_); }

Raw Simulator::expose(const Exposure& exposure, const Random& noise) {
    camera_.check(exposure);
    const auto& sensor = camera_.sensor;
    auto& mosaic_cd_m2 = mosaics_by_f_number_[exposure.f_number];
    if (mosaic_cd_m2.empty()) {
        mosaic_cd_m2 = mosaic(diffract(projected_cd_m2_, exposure.f_number, sensor.pixel_pitch_um * binning_), sensor);
    }
    const double lux_s_per_cd_m2 = lens_q * exposure.shutter_s / (exposure.f_number * exposure.f_number);
    return read_out(mosaic_cd_m2, lux_s_per_cd_m2 * sensor.electrons_per_lux_s(), exposure.iso, binning_, sensor,
                    noise);
}

}  // namespace bracket
