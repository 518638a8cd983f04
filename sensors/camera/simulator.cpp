#include "sensors/camera/simulator.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <numbers>

#include "sensors/base/error.hpp"
#include "sensors/optics/defocus.hpp"
#include "sensors/optics/time.hpp"

namespace bracket {
namespace {

constexpr std::array wavelengths_um{0.61, 0.54, 0.46};

/// Makes a plane or recalls it. At most 128 MB of them are kept.
template <typename Key, typename Make>
cv::Mat1f remembered(std::map<Key, cv::Mat1f>& planes, const Key& key, Make make) {
    if (planes.contains(key)) return planes.at(key);
    cv::Mat1f plane = make();
    if ((planes.size() + 1) * plane.total() * sizeof(float) > 128'000'000) planes.clear();
    return planes[key] = plane;
}

}  // namespace

Simulator::Simulator(CameraProfile camera, Scene scene, double megapixels)
    : camera_(std::move(camera)),
      scene_(std::move(scene)),
      meter_(scene_, camera_.sensor),
      isp_(camera_.sensor, camera_.isp) {
    if (!scene_.depth_m.empty() && 1000 * scene_.focus_m <= camera_.lens.focal_length_mm) {
        throw InputError(
            std::format("a {:g} mm lens cannot focus at {:g} m", camera_.lens.focal_length_mm, scene_.focus_m));
    }
    project(megapixels);
}

void Simulator::project(double megapixels) {
    const auto& sensor = camera_.sensor;
    cv::Mat3f subject = std::move(scene_.subject_cd_m2);
    const auto source_px = static_cast<double>(subject.total());
    const double scale = std::min({std::sqrt(scene_.frame_fraction * sensor.width_px * sensor.height_px / source_px),
                                   static_cast<double>(sensor.width_px) / subject.cols,
                                   static_cast<double>(sensor.height_px) / subject.rows});
    binning_ = std::max(scale * std::sqrt(source_px / (1e6 * megapixels)), 1.0);
    const auto whole_cells = [&](int side) { return 2 * std::max(cvRound(side * scale / binning_ / 2), 2); };
    const cv::Size size(whole_cells(subject.cols), whole_cells(subject.rows));
    if (size.width < subject.cols) cv::resize(subject, subject, size, 0, 0, cv::INTER_AREA);

    const auto response = sensor.srgb_to_camera();
    for (const int colour : sensor.mosaic == Mosaic::mono ? std::vector{1} : std::vector{0, 1, 2})
        cv::transform(subject, planes_[colour], response.row(colour));
    subject.release();
    for (auto& [colour, plane] : planes_) {
        plane = cv::min(cv::Mat(cv::max(cv::Mat(plane), 0)), 1e20);
        if (plane.size() != size) cv::resize(plane, plane, size);
        const double surround = scene_.surround_cd_m2 * cv::sum(response.row(colour))[0];
        const double frame_mean = std::lerp(surround, cv::mean(plane)[0], scene_.frame_fraction);
        vignette(plane, camera_.lens, pitch_um());
        // A subject that fills the frame goes on beyond it, in some way that its mean stands for.
        add_glare(plane, camera_.lens, pitch_um(), scene_.frame_fraction < 1 ? surround : frame_mean, frame_mean);
    }
}

Exposure Simulator::meter(Metering metering, double compensation_stops) const {
    return program_exposure(meter_.read_cd_m2(metering) / std::exp2(compensation_stops), camera_);
}

cv::Vec2d Simulator::velocity_px_s(const Random& noise) const {
    constexpr double radians_per_degree = std::numbers::pi / 180;
    const auto along = [](double degrees) {
        return cv::Vec2d(std::cos(degrees * radians_per_degree), std::sin(degrees * radians_per_degree));
    };
    const auto& motion = scene_.motion;
    const cv::Vec2d deg_s = (motion.subject_deg_s * along(motion.direction_deg)) +
                            (motion.shake_deg_s * along(noise.at("shake").uniform(0, 360)));
    return deg_s * (radians_per_degree * 1000 * camera_.lens.focal_length_mm / pitch_um());
}

cv::Mat1f Simulator::focus(int colour, double f_number, Rows rows) {
    auto plane = planes_.at(colour);
    if (!scene_.depth_m.empty()) {
        plane = defocus(plane, confusion_at_f1_um(scene_.depth_m, scene_.focus_m, camera_.lens.focal_length_mm) /
                                   (f_number * pitch_um()));
    }
    const double gaussian_um =
        std::hypot(camera_.lens.softness_um, scene_.softness * std::hypot(plane.cols, plane.rows) * pitch_um());
    return diffract(plane, wavelengths_um.at(colour), f_number, gaussian_um, pitch_um(), rows);
}

cv::Mat1f Simulator::filtered(const Exposure& exposure, const cv::Vec2d& velocity) {
    const auto& sensor = camera_.sensor;
    const bool moves = velocity != cv::Vec2d();
    cv::Mat1f mosaic(planes_.at(1).size());
    for (const auto& entry : planes_) {
        const int colour = entry.first;
        const bool is_in_first_row =
            colour_at(sensor.mosaic, 0, 0) == colour || colour_at(sensor.mosaic, 0, 1) == colour;
        const auto rows = moves || colour == 1 ? Rows{} : Rows{.first = is_in_first_row ? 0 : 1, .step = 2};
        const auto still = [&] { return focus(colour, exposure.f_number, rows); };
        const auto plane =
            moves ? skew(smear(remembered(focused_, {colour, exposure.f_number}, still), velocity * exposure.shutter_s),
                         velocity * (sensor.readout_s * binning_ / sensor.height_px))
                  : still();
        for (int y = 0; y < mosaic.rows; ++y) {
            for (const int first : {0, 1}) {
                if (colour_at(sensor.mosaic, y, first) != colour) continue;
                for (int x = first; x < mosaic.cols; x += 2) mosaic(y, x) = plane(y, x);
            }
        }
    }
    return mosaic;
}

Raw Simulator::expose(const Exposure& exposure, const Random& noise) {
    camera_.check(exposure);
    const auto make = [&] { return filtered(exposure, velocity_px_s(noise)); };
    const std::pair key(exposure.f_number, scene_.motion.subject_deg_s > 0 ? exposure.shutter_s : 0);
    Irradiance light{.filtered_cd_m2 = scene_.motion.shake_deg_s > 0 ? make() : remembered(filtered_, key, make),
                     .binning = binning_};

    if (scene_.flicker.depth > 0) {
        const double first_row_s = noise.at("mains phase").uniform() / scene_.flicker.mains_hz;
        const double row_s = camera_.sensor.readout_s * binning_ / camera_.sensor.height_px;
        for (int y = 0; y < light.filtered_cd_m2.rows; ++y)
            light.row_gains.push_back(flicker_gain(scene_.flicker, first_row_s + (y * row_s), exposure.shutter_s));
    }
    return read_out(light, exposure, camera_.sensor, noise);
}

}  // namespace bracket
