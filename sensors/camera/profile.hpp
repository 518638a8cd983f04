#pragma once

#include <filesystem>
#include <string>

#include "sensors/base/exposure.hpp"
#include "sensors/base/range.hpp"
#include "sensors/isp/isp.hpp"

namespace bracket {

/// A camera and its lens, as a data file describes them.
struct CameraProfile {
    std::string name;
    Sensor sensor;
    ToneCurve tone_curve;
    Range iso;
    Range shutter_s;
    Range f_number;
    double auto_slowest_shutter_s = 0;  ///< auto-exposure raises the ISO rather than go slower than this
    double auto_highest_iso = 0;

    static CameraProfile load(const std::filesystem::path& file);

    /// Throws InputError if the camera cannot be set to this.
    void check(const Exposure& exposure) const;
};

}  // namespace bracket
