#include "sensors/camera/profile.hpp"

#include <opencv2/core.hpp>

#include <cmath>
#include <format>

#include "sensors/io/setting.hpp"

namespace bracket {
namespace {

Range read_limits(Setting& setting, double (*parse)(std::string_view)) {
    const auto ends = setting.list();
    if (ends.size() != 2) setting.fail("expected [lowest, highest]");
    const Range limits = setting.blame([&] { return Range{parse(ends[0]->spelling()), parse(ends[1]->spelling())}; });
    if (limits.low > limits.high) setting.fail("the lowest value must come first");
    return limits;
}

Sensor read_sensor(Setting& table) {
    Sensor sensor{.width_px = table.at("width_px").integer({.low = 4, .high = 32768}),
                  .height_px = table.at("height_px").integer({.low = 4, .high = 32768}),
                  .pixel_pitch_um = table.at("pixel_pitch_um").number(Range::positive),
                  .base_iso = table.at("base_iso").number(Range::positive),
                  .full_well_e = table.at("full_well_e").number({.low = 1, .high = 1e9}),
                  .read_noise_e = table.at("read_noise_e").number(Range::not_negative),
                  .read_noise_dn = table.at("read_noise_dn").number(Range::not_negative),
                  .black_dn = table.at("black_dn").integer({.low = 0, .high = 65534})};
    sensor.white_dn = table.at("white_dn").integer({.low = sensor.black_dn + 1.0, .high = 65535});

    auto& matrix = table.at("xyz_to_camera");
    const auto entries = matrix.list();
    if (entries.size() != 9) matrix.fail("expected nine numbers, row by row");
    for (int i = 0; i < 9; ++i) sensor.xyz_to_camera(i / 3, i % 3) = entries[i]->number();
    const cv::Vec3d neutral = sensor.srgb_to_camera() * cv::Vec3d::all(1);
    const bool usable = neutral[0] > 0 && neutral[2] > 0 && std::abs(cv::determinant(sensor.srgb_to_camera())) > 1e-6;
    if (!usable) matrix.fail("the matrix must be invertible, with a positive response to white in each row");
    return sensor;
}

}  // namespace

CameraProfile CameraProfile::load(const std::filesystem::path& file) {
    auto settings = Setting::load(file);
    CameraProfile profile{.name = settings.at("name").text(), .sensor = read_sensor(settings.at("sensor"))};

    auto& tone = settings.at("tone_curve");
    profile.tone_curve = {.contrast = tone.at("contrast").number({.low = 0.7, .high = 4}),
                          .mid_grey = tone.at("mid_grey").number({.low = 0.25, .high = 0.9})};

    auto& limits = settings.at("limits");
    profile.iso = read_limits(limits.at("iso"), parse_iso);
    profile.shutter_s = read_limits(limits.at("shutter"), parse_shutter_s);
    profile.f_number = read_limits(limits.at("aperture"), parse_f_number);

    auto& program = settings.at("auto_exposure");
    const auto& slowest = program.at("slowest_shutter");
    profile.auto_slowest_shutter_s = slowest.blame([&] { return parse_shutter_s(slowest.spelling()); });
    if (!profile.shutter_s.contains(profile.auto_slowest_shutter_s)) slowest.fail("outside limits.shutter");
    profile.auto_highest_iso = program.at("highest_iso").number(profile.iso);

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
