#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sensors/io/image.hpp"
#include "sensors/scene/scene.hpp"

namespace bracket {

/// One state of the room's lamps.
struct Light {
    std::string name;
    double reflected_cd_m2 = 0;  ///< off the screen's glass, added to the picture
    double surround_cd_m2 = 0;   ///< the rest of the frame
};

/// Where a photograph is put in front of the camera: on a screen in a room.
struct Rig {
    double screen_white_cd_m2 = 0;
    double frame_fraction = 1;
    int binning = 1;  ///< a rendered pixel is the mean of binning x binning sensor pixels
    std::vector<Light> lights;

    static Rig load(const std::filesystem::path& file);

    /// Throws InputError, with the nearest name, if there is no such light.
    [[nodiscard]] const Light& light(const std::string& name) const;

    [[nodiscard]] Scene stage(const Image& photograph, const Light& light) const;
};

}  // namespace bracket
