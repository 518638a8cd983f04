#pragma once

#include <filesystem>

#include "sensors/pixel/sensor.hpp"

namespace bracket {

/// What photon transfer (EMVA 1288) finds in the green pixels of flat and dark frames.
struct Calibration {
    /// Size, mosaic, matrix, levels, well and noise. The base ISO is the lowest among the frames.
    Sensor sensor;
    int flat_pairs = 0;
    int dark_pairs = 0;
    int clipped_dark_pairs = 0;   ///< left out, because clipping at 0 hides their noise
    bool saw_saturation = false;  ///< if not, the well is taken to fill at the white level
    bool split_read_noise =
        false;              ///< that takes darks at two ISO speeds; otherwise all of it counts as before the gain
    bool has_prnu = false;  ///< that takes a flat above 10% of saturation
    bool has_dark_current = false;  ///< that takes darks whose shutter times differ by 0.5 s
};

/// Frames must come in pairs of the same exposure and light. A dark frame has no signal, or "dark" or "bias" in its
/// path below `folder`. Throws InputError, saying what is missing.
Calibration calibrate(const std::filesystem::path& folder);

}  // namespace bracket
