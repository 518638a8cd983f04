#include "sensors/scene/rig.hpp"

#include <opencv2/core.hpp>

#include <cmath>

#include "sensors/io/setting.hpp"

namespace bracket {
namespace {

double srgb_to_linear(double code) { return code <= 0.04045 ? code / 12.92 : std::pow((code + 0.055) / 1.055, 2.4); }

}  // namespace

Rig Rig::load(const std::filesystem::path& file) {
    auto settings = Setting::load(file);
    Rig rig{.screen_white_cd_m2 = settings.at("screen_white_cd_m2").number({.low = 0, .high = 1e9}),
            .frame_fraction = settings.at("frame_fraction").number(Range::fraction),
            .binning = settings.get("binning", 1).integer({.low = 1, .high = 64})};
    for (auto* light : settings.at("lights").items()) {
        rig.lights.push_back({.name = light->key(),
                              .reflected_cd_m2 = light->get("reflected_cd_m2", 0.0).number({.low = 0, .high = 1e9}),
                              .surround_cd_m2 = light->get("surround_cd_m2", 0.0).number({.low = 0, .high = 1e9})});
    }
    if (rig.lights.empty()) settings.at("lights").fail("a rig needs at least one light");
    settings.refuse_unknown_keys();
    return rig;
}

const Light& Rig::light(const std::string& name) const {
    std::vector<std::string> known;
    for (const auto& light : lights) {
        if (light.name == name) return light;
        known.push_back(light.name);
    }
    throw InputError(unknown_name("light", name, known));
}

Scene Rig::stage(const Image& photograph, const Light& light) const {
    cv::Mat1f emitted_cd_m2(1, 256);
    for (int code = 0; code < 256; ++code) {
        emitted_cd_m2(code) =
            static_cast<float>((screen_white_cd_m2 * srgb_to_linear(code / 255.0)) + light.reflected_cd_m2);
    }
    Scene scene{.frame_fraction = frame_fraction, .surround_cd_m2 = light.surround_cd_m2};
    cv::LUT(photograph, emitted_cd_m2, scene.subject_cd_m2);
    return scene;
}

}  // namespace bracket
