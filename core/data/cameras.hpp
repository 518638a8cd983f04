#pragma once

#include <memory>

#include "core/data/camera.hpp"
#include "core/data/photos.hpp"
#include "sensors/camera/profile.hpp"
#include "sensors/scene/rig.hpp"

namespace bracket {

/// A simulated camera, and the rig in front of it.
struct Studio {
    Studio(const std::filesystem::path& camera_file, const std::filesystem::path& rig_file);

    CameraProfile camera;
    Rig rig;
    Hash files;
};

/// The studio must outlive the camera.
std::unique_ptr<Camera> simulated_camera(const Studio& studio, const Photo& photo, const std::string& light);

/// Gives the photograph as it is for an auto shot, and offers no exposures.
std::unique_ptr<Camera> no_camera(const Photo& photo);

}  // namespace bracket
