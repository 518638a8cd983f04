#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sensors/io/linear_image.hpp"
#include "sensors/scene/scene.hpp"

namespace bracket {

class Setting;

/// One state of the lamps.
struct Light {
    std::string name;
    double level = 1;            ///< multiplies the subject
    double reflected_cd_m2 = 0;  ///< added to the subject, as by a screen's glass
    double surround_cd_m2 = 0;   ///< the rest of the frame
    Flicker flicker;
};

/// A screen or a print, which cannot be brighter than its white.
struct Medium {
    double gamma = 1;  ///< a power on linear values
    double black = 0;  ///< as a share of white
    cv::Vec3d tint{1, 1, 1};
    double softness = 0;
};

/// How a picture is put in front of the camera. docs/camera.md describes the keys.
struct Rig {
    std::optional<double> white_cd_m2;
    double assumed_white_cd_m2 = 0;
    TiffEncoding sixteen_bit_tiff = TiffEncoding::unknown;
    double frame_fraction = 1;
    double distance_m = 1;
    double depth_range_m = 0;
    std::optional<double> focus_m;
    double megapixels = 0;
    std::optional<Medium> medium;
    Motion motion;
    std::vector<Light> lights;

    static Rig read(Setting& settings);

    /// Throws InputError, with the nearest name, if there is no such light.
    [[nodiscard]] const Light& light(const std::string& name) const;

    /// The luminance that the value 1 gets, before the light's level.
    [[nodiscard]] double white_of(const LinearImage& picture) const {
        return white_cd_m2.value_or(picture.white_cd_m2.value_or(assumed_white_cd_m2));
    }

    /// It reuses the picture's memory, so move the picture in.
    [[nodiscard]] Scene stage(LinearImage picture, const Light& light) const;
};

}  // namespace bracket
