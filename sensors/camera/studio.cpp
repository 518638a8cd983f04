#include "sensors/camera/studio.hpp"

#include "sensors/io/setting.hpp"

namespace bracket {

Studio::Studio(const std::filesystem::path& camera_file, const std::filesystem::path& rig_file, Setting& changes) {
    auto camera_settings = Setting::load(camera_file);
    auto rig_settings = Setting::load(rig_file);
    rig_settings.overlay(changes.table("rig"));
    camera_settings.overlay(rig_settings.table("camera"));
    rig_settings.erase("camera");
    camera_settings.overlay(changes.table("camera"));
    camera = CameraProfile::read(camera_settings);
    rig = Rig::read(rig_settings);

    Setting both;
    both.table("camera").overlay(camera_settings);
    both.table("rig").overlay(rig_settings);
    resolved = both.to_toml();
}

Simulator Studio::point_at(const std::filesystem::path& scene, const std::string& light) const {
    return {camera, rig.stage(read_linear_image(scene, rig.sixteen_bit_tiff), rig.light(light)), rig.megapixels};
}

}  // namespace bracket
