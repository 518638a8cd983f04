#include "sensors/camera/metering.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "sensors/io/colour.hpp"

namespace bracket {
namespace {

constexpr int thumbnail_px = 64;
constexpr double spot_area = 0.027;
constexpr double centre_sigma = 0.25;  // In units of the square root of the frame's area.
constexpr double highlight_area = 0.02;
constexpr double highlight_level = 0.8;  // Of RAW full scale.

/// A patch of the frame, and how much it counts.
struct Patch {
    double cd_m2 = 0;
    double weight = 0;
};

/// The mean of the first patches that together have this weight.
double mean_of_first(const std::vector<Patch>& patches, double total_weight) {
    double sum = 0;
    double remaining = total_weight;
    for (const auto& patch : patches) {
        const double taken = std::min(patch.weight, remaining);
        sum += taken * patch.cd_m2;
        remaining -= taken;
    }
    return sum / (total_weight - remaining);
}

}  // namespace

LightMeter::LightMeter(const Scene& scene, const Sensor& sensor) : surround_cd_m2_(scene.surround_cd_m2) {
    const auto& subject = scene.subject_cd_m2;
    cv::Mat3f thumbnail;
    cv::resize(subject, thumbnail, {thumbnail_px, thumbnail_px}, 0, 0, cv::INTER_AREA);
    cv::transform(thumbnail, subject_cd_m2_, luminance_weights());

    const double frame_width = std::sqrt(static_cast<double>(sensor.width_px) / sensor.height_px);
    frame_size_ = {frame_width, 1 / frame_width};
    // The subject keeps its area, and as much of its shape as fits in the frame.
    const double width = std::clamp(std::sqrt(scene.frame_fraction * subject.cols / subject.rows),
                                    scene.frame_fraction * frame_width, frame_width);
    subject_size_ = {width, scene.frame_fraction / width};
}

double LightMeter::read_cd_m2(Metering metering) const {
    // How much a point counts, and the integral of that over the frame.
    std::function<double(double)> weight_at = [](double /*squared_radius*/) { return 1.0; };
    double frame_weight = 1;
    if (metering == Metering::spot) {
        weight_at = [](double squared_radius) { return std::numbers::pi * squared_radius <= spot_area ? 1.0 : 0.0; };
        frame_weight = spot_area;
    } else if (metering == Metering::centre_weighted) {
        weight_at = [](double squared_radius) { return std::exp(-squared_radius / (2 * centre_sigma * centre_sigma)); };
        const auto across = [](double side) {
            return std::sqrt(2 * std::numbers::pi) * centre_sigma *
                   std::erf(side / (2 * std::numbers::sqrt2 * centre_sigma));
        };
        frame_weight = across(frame_size_.width) * across(frame_size_.height);
    }

    std::vector<Patch> patches;
    double surround_weight = frame_weight;
    const auto offset = [](int index, double side) { return (((index + 0.5) / thumbnail_px) - 0.5) * side; };
    for (int y = 0; y < thumbnail_px; ++y) {
        for (int x = 0; x < thumbnail_px; ++x) {
            const double squared_radius =
                std::pow(offset(x, subject_size_.width), 2) + std::pow(offset(y, subject_size_.height), 2);
            patches.push_back({subject_cd_m2_(y, x),
                               weight_at(squared_radius) * subject_size_.area() / (thumbnail_px * thumbnail_px)});
            surround_weight -= patches.back().weight;
        }
    }
    // Counting patches measures a circle only roughly, which must not let bright surroundings into a spot on the
    // subject.
    const bool spot_is_on_subject =
        std::numbers::pi * std::pow(std::min(subject_size_.width, subject_size_.height) / 2, 2) >= spot_area;
    if (metering != Metering::spot || !spot_is_on_subject)
        patches.push_back({surround_cd_m2_, std::max(surround_weight, 0.0)});

    if (metering != Metering::highlight) return mean_of_first(patches, 2 * frame_weight);
    std::ranges::sort(patches, std::greater(), &Patch::cd_m2);
    return mean_of_first(patches, highlight_area) * metered_grey / highlight_level;
}

Exposure program_exposure(double luminance_cd_m2, const CameraProfile& camera) {
    const auto& program = camera.auto_exposure;
    const double wanted = std::exp2(program.compensation_stops) * meter_k / std::max(luminance_cd_m2, 1e-12);
    Exposure exposure{.iso = camera.iso.low, .shutter_s = camera.shutter_s.low, .f_number = camera.f_number.high};
    const auto shortfall = [&] { return std::max(wanted / exposure.brightness(), 1.0); };
    exposure.f_number = std::max(exposure.f_number / std::sqrt(shortfall()), camera.f_number.low);
    exposure.shutter_s = std::min(exposure.shutter_s * shortfall(), program.slowest_shutter_s);
    exposure.iso = std::clamp(std::floor(exposure.iso * shortfall()), camera.iso.low,
                              program.highest_iso);  // EXIF has whole speeds.
    exposure.shutter_s = std::min(exposure.shutter_s * shortfall(), camera.shutter_s.high);
    return exposure;
}

}  // namespace bracket
