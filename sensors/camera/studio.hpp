#pragma once

#include <filesystem>

#include "sensors/camera/simulator.hpp"
#include "sensors/scene/rig.hpp"

namespace bracket {

inline constexpr const char* default_camera = "canon-eos-rp";
/// A screen would clip an HDR scene.
inline const char* default_rig(bool for_hdr) { return for_hdr ? "free" : "es-screen"; }

/// A camera, and the rig in front of it.
struct Studio {
    /// The tables `camera` and `rig` of `changes` replace keys of the two files. A rig may have a table `camera` too.
    Studio(const std::filesystem::path& camera_file, const std::filesystem::path& rig_file, Setting& changes);

    /// Reads a scene's file, and sets it up under a light.
    [[nodiscard]] Simulator point_at(const std::filesystem::path& scene, const std::string& light) const;

    CameraProfile camera;
    Rig rig;
    std::string resolved;  ///< every value of both, as TOML
};

}  // namespace bracket
