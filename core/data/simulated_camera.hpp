#pragma once

#include <memory>

#include "core/data/camera.hpp"
#include "core/data/photos.hpp"

namespace bracket {

struct Studio;

/// The studio must outlive the camera. `studio_key` stands for all its values.
std::unique_ptr<Camera> simulated_camera(const Studio& studio, const Hash& studio_key, const Photo& photo,
                                         const std::string& light);

}  // namespace bracket
