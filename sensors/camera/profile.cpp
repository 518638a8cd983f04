#include "sensors/camera/profile.hpp"

#include <opencv2/core.hpp>

#include <cmath>
#include <format>

#include "sensors/io/setting.hpp"

namespace bracket {
namespace {

constexpr Range wells{.low = 1, .high = 1e9};
constexpr Range noises{.low = 0, .high = 1e6};
constexpr Range shares{.low = 0, .high = 1};

Range read_limits(Setting& setting, double (*parse)(std::string_view), const Range& possible) {
    const auto ends = setting.list();
    if (ends.size() != 2) setting.fail("expected [lowest, highest]");
    const Range limits = setting.blame([&] { return Range{parse(ends[0]->spelling()), parse(ends[1]->spelling())}; });
    if (limits.low > limits.high) setting.fail("the lowest value must come first");
    if (!possible.contains(limits.low) || !possible.contains(limits.high))
        setting.fail("expected values " + to_string(possible));
    return limits;
}

void read_colour(Setting& table, Sensor& sensor) {
    sensor.mosaic = table.get_choice("mosaic", Mosaic::rggb, mosaic_names());
    if (sensor.mosaic == Mosaic::mono && table.find("xyz_to_camera") == nullptr) return;
    auto& matrix = table.at("xyz_to_camera");
    sensor.xyz_to_camera = cv::Matx33d(matrix.numbers(9).data());
    const cv::Vec3d neutral = sensor.srgb_to_camera() * cv::Vec3d::all(1);
    const bool usable = neutral[0] > 0 && neutral[2] > 0 && std::abs(cv::determinant(sensor.srgb_to_camera())) > 1e-6;
    if (!usable && sensor.mosaic != Mosaic::mono)
        matrix.fail("the matrix must be invertible, with a positive response to white in each row");
}

Sensor read_sensor(Setting& table) {
    Sensor sensor{.width_px = table.at("width_px").integer({.low = 4, .high = 20000}),
                  .height_px = table.at("height_px").integer({.low = 4, .high = 20000}),
                  .pixel_pitch_um = table.at("pixel_pitch_um").number({.low = 0.1, .high = 1000}),
                  .readout_s = table.get("readout_s", 0.0).number({.low = 0, .high = 100}),
                  .base_iso = table.at("base_iso").number({.low = 1, .high = 1e6}),
                  .full_well_e = table.at("full_well_e").number(wells),
                  .read_noise_e = table.at("read_noise_e").number(noises),
                  .read_noise_dn = table.get("read_noise_dn", 0.0).number(noises),
                  .row_noise_dn = table.get("row_noise_dn", 0.0).number(noises),
                  .dark_current_e_s = table.get("dark_current_e_s", 0.0).number(noises),
                  .prnu = table.get("prnu", 0.0).number({.low = 0, .high = 0.2}),
                  .dsnu_e = table.get("dsnu_e", 0.0).number(noises),
                  .serial = table.get("serial", 0).integer(Range::not_negative)};
    read_colour(table, sensor);
    const int highest_dn = (1 << table.at("bits").integer({.low = 2, .high = 16})) - 1;
    const auto* white = table.find("white_dn");
    sensor.white_dn =
        white != nullptr ? white->integer({.low = 1, .high = static_cast<double>(highest_dn)}) : highest_dn;
    sensor.black_dn = table.at("black_dn").integer({.low = 0, .high = sensor.white_dn - 1.0});
    if (const auto* analog = table.find("highest_analog_iso"))
        sensor.highest_analog_iso = analog->number({.low = sensor.base_iso});
    if (auto* dual = table.find("dual_gain")) {
        sensor.dual_gain = {.from_iso = dual->at("from_iso").number(Range::positive),
                            .read_noise_e = dual->at("read_noise_e").number(noises),
                            .full_well_e = dual->at("full_well_e").number(wells)};
    }
    return sensor;
}

Lens read_lens(Setting& table) {
    Lens lens{.focal_length_mm = table.at("focal_length_mm").number({.low = 0.1, .high = 1e4}),
              .vignetting = table.get("vignetting", 0.0).number({.low = 0, .high = 10}),
              .veiling_glare = table.get("veiling_glare", 0.0).number(shares),
              .softness_um = table.get("softness_um", 0.0).number({.low = 0, .high = 200})};
    double scattered = lens.veiling_glare;
    if (auto* blooms = table.find("bloom")) {
        for (auto* bloom : blooms->items()) {
            lens.blooms.push_back({.share = bloom->at("share").number(shares),
                                   .sigma_um = bloom->at("sigma_um").number({.low = 0.1, .high = 1e5})});
            scattered += lens.blooms.back().share;
        }
    }
    if (scattered > 1) table.fail("glare and bloom cannot take more than all the light");
    return lens;
}

IspSettings read_isp(Setting& table) {
    IspSettings isp{.auto_white_balance = table.get("auto_white_balance", 0.0).number(shares),
                    .denoise_levels = table.get("denoise_levels", 0.0).number({.low = 0, .high = 255}),
                    .sharpen = table.get("sharpen", 0.0).number({.low = 0, .high = 10}),
                    .sharpen_radius_px = table.get("sharpen_radius_px", 1.0).number({.low = 0.1, .high = 100}),
                    .jpeg_quality = table.get("jpeg_quality", 0).integer({.low = 0, .high = 100})};
    if (auto* tone = table.find("tone_curve")) {
        isp.tone_curve = {.contrast = tone->at("contrast").number({.low = 0.7, .high = 4}),
                          .mid_grey = tone->at("mid_grey").number({.low = 0.25, .high = 0.9})};
    }
    return isp;
}

}  // namespace

CameraProfile CameraProfile::read(Setting& settings) {
    auto& limits = settings.at("limits");
    CameraProfile profile{.name = settings.at("name").text(),
                          .sensor = read_sensor(settings.at("sensor")),
                          .lens = read_lens(settings.at("lens")),
                          .isp = read_isp(settings.table("isp")),
                          .iso = read_limits(limits.at("iso"), parse_iso, {.low = 1, .high = 1e7}),
                          .shutter_s = read_limits(limits.at("shutter"), parse_shutter_s, {.low = 1e-9, .high = 1e5}),
                          .f_number = read_limits(limits.at("aperture"), parse_f_number, {.low = 0.5, .high = 1000})};

    auto& program = settings.at("auto_exposure");
    const auto& slowest = program.at("slowest_shutter");
    profile.auto_exposure = {
        .slowest_shutter_s = slowest.blame([&] { return parse_shutter_s(slowest.spelling()); }),
        .highest_iso = program.at("highest_iso").number(profile.iso),
        .compensation_stops = program.get("compensation_stops", 0.0).number({.low = -20, .high = 20})};
    if (!profile.shutter_s.contains(profile.auto_exposure.slowest_shutter_s)) slowest.fail("outside limits.shutter");
    if (const auto* overhead = settings.find("shot_overhead_s"))
        profile.shot_overhead_s = overhead->number(Range::not_negative);
    settings.refuse_unknown_keys();
    return profile;
}

void CameraProfile::check(const Exposure& exposure) const {
    const auto require = [&](const Range& range, double value, std::string_view what) {
        if (range.contains(value)) return;
        throw InputError(std::format("the {} takes {} {}, not {:g}", name, what, to_string(range), value));
    };
    require(iso, exposure.iso, "ISO speeds");
    require(shutter_s, exposure.shutter_s, "shutter times in seconds");
    require(f_number, exposure.f_number, "f-numbers");
}

}  // namespace bracket
