#include "sensors/scene/rig.hpp"

#include <opencv2/core.hpp>

#include "sensors/io/colour.hpp"
#include "sensors/io/setting.hpp"

namespace bracket {
namespace {

constexpr Range luminances{.low = 0, .high = 1e10};
constexpr Range shares{.low = 0, .high = 1};
constexpr Range distances{.low = 1e-3, .high = 1e9};
constexpr Range speeds{.low = 0, .high = 1e4};

Medium read_medium(Setting& table) {
    const auto tint = table.get_list("tint", {1.0, 1.0, 1.0}).numbers(3, {.low = 1e-3, .high = 1e3});
    return {.gamma = table.get("gamma", 1.0).number({.low = 0.1, .high = 10}),
            .black = table.get("black", 0.0).number(shares),
            .tint = cv::Vec3d(tint.data()) / luminance({tint[0], tint[1], tint[2]}),
            .softness = table.get("softness", 0.0).number({.low = 0, .high = 0.05})};
}

Light read_light(Setting& table) {
    return {.name = table.key(),
            .level = table.get("level", 1.0).number(luminances),
            .reflected_cd_m2 = table.get("reflected_cd_m2", 0.0).number(luminances),
            .surround_cd_m2 = table.get("surround_cd_m2", 0.0).number(luminances),
            .flicker = {.depth = table.get("flicker_depth", 0.0).number(shares),
                        .mains_hz = table.get("mains_hz", 50.0).number(Range::positive)}};
}

/// A flat subject that leans back, so that its top is farthest.
cv::Mat1f leaning_plane(double distance_m, double range_m) {
    constexpr int rows = 256;
    cv::Mat1f depth_m(rows, 1);
    for (int row = 0; row < rows; ++row)
        depth_m(row) = static_cast<float>(distance_m + (range_m * (0.5 - (row / (rows - 1.0)))));
    return depth_m;
}

}  // namespace

Rig Rig::read(Setting& settings) {
    Rig rig{.megapixels = settings.get("megapixels", 0.2).number({.low = 1e-3})};
    auto& subject = settings.table("subject");
    if (const auto* white = subject.find("white_cd_m2")) rig.white_cd_m2 = white->number(luminances);
    rig.assumed_white_cd_m2 = subject.get("assumed_white_cd_m2", 100.0).number(luminances);
    rig.sixteen_bit_tiff = subject.get_choice("sixteen_bit_tiff", TiffEncoding::unknown, {"unknown", "linear", "srgb"});
    rig.frame_fraction = subject.get("frame_fraction", 1.0).number(Range::fraction);
    rig.distance_m = subject.get("distance_m", 1.0).number(distances);
    rig.depth_range_m = subject.get("depth_range_m", 0.0).number({.low = 0, .high = 1.9 * rig.distance_m});
    if (const auto* focus = subject.find("focus_m")) rig.focus_m = focus->number(distances);
    if (auto* medium = settings.find("medium")) rig.medium = read_medium(*medium);

    auto& motion = settings.table("motion");
    rig.motion = {.subject_deg_s = motion.get("subject_deg_s", 0.0).number(speeds),
                  .direction_deg = motion.get("direction_deg", 0.0).number(),
                  .shake_deg_s = motion.get("shake_deg_s", 0.0).number(speeds)};

    for (auto* light : settings.at("lights").items()) rig.lights.push_back(read_light(*light));
    if (rig.lights.empty() || !settings.at("lights").is_table())
        settings.at("lights").fail("a rig needs at least one [lights.NAME]");
    settings.refuse_unknown_keys();
    return rig;
}

const Light& Rig::light(const std::string& name) const {
    std::vector<std::string> known;
    for (const auto& light : lights) {
        if (light.name == name) return light;
        known.push_back(light.name);
    }
    throw InputError("for this rig, " + unknown_name("light", name, known));
}

Scene Rig::stage(LinearImage picture, const Light& light) const {
    const auto shown = medium.value_or(Medium{});
    if (medium) {
        cv::Mat values = picture.rgb.reshape(1);
        cv::max(values, 1e-12, values);
        cv::min(values, 1, values);
        if (shown.gamma != 1) cv::pow(values, shown.gamma, values);
    }
    cv::Matx34d to_cd_m2;
    for (int channel = 0; channel < 3; ++channel) {
        const double white = white_of(picture) * light.level * shown.tint[channel];
        to_cd_m2(channel, channel) = white * (1 - shown.black);
        to_cd_m2(channel, 3) = (white * shown.black) + light.reflected_cd_m2;
    }
    cv::transform(picture.rgb, picture.rgb, to_cd_m2);

    // Autofocus takes the middle of the frame.
    const bool has_map = !picture.depth_m.empty();
    const double middle_m = has_map ? picture.depth_m(picture.depth_m.rows / 2, picture.depth_m.cols / 2) : distance_m;
    return {.subject_cd_m2 = std::move(picture.rgb),
            .frame_fraction = frame_fraction,
            .surround_cd_m2 = light.surround_cd_m2,
            .depth_m = has_map ? std::move(picture.depth_m) : leaning_plane(distance_m, depth_range_m),
            .focus_m = focus_m.value_or(middle_m),
            .softness = shown.softness,
            .motion = motion,
            .flicker = light.flicker};
}

}  // namespace bracket
