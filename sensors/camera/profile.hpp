#pragma once

#include <string>

#include "sensors/base/range.hpp"
#include "sensors/isp/isp.hpp"
#include "sensors/optics/lens.hpp"

namespace bracket {

class Setting;

/// How the camera chooses an exposure.
struct AutoExposure {
    double slowest_shutter_s = 0;  ///< it raises the ISO rather than go slower than this
    double highest_iso = 0;
    double compensation_stops = 0;
};

/// A camera and its lens, as a data file describes them.
struct CameraProfile {
    std::string name;
    Sensor sensor;
    Lens lens;
    IspSettings isp;
    Range iso;
    Range shutter_s;
    Range f_number;
    AutoExposure auto_exposure;
    /// What a shot takes besides its shutter time, for read-out and for changing the settings; NaN if not known.
    double shot_overhead_s = std::numeric_limits<double>::quiet_NaN();

    static CameraProfile read(Setting& settings);

    /// Throws InputError if the camera cannot be set to this.
    void check(const Exposure& exposure) const;
};

}  // namespace bracket
