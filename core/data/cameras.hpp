#pragma once

#include <memory>

#include "core/data/camera.hpp"
#include "core/data/photos.hpp"
#include "sensors/camera/studio.hpp"

namespace bracket {

/// The studio must outlive the camera.
std::unique_ptr<Camera> simulated_camera(const Studio& studio, const Photo& photo, const std::string& light);

/// Gives the photograph as it is for an auto shot, and offers no exposures.
std::unique_ptr<Camera> no_camera(const Photo& photo);

}  // namespace bracket
