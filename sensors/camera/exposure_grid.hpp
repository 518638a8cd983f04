#pragma once

#include <vector>

#include "sensors/camera/profile.hpp"

namespace bracket {

class Setting;

inline constexpr std::size_t exposure_limit = 4096;

/// Every combination of some ISO speeds, shutter times and apertures. The defaults are ImageNet-ES's test grid.
struct ExposureGrid {
    std::vector<double> isos{250, 2000, 16000};
    std::vector<double> shutters_s{1.0 / 4, 1.0 / 60, 1.0 / 1000};
    std::vector<double> f_numbers{5, 9, 16};

    /// Reads the lists `iso`, `shutter` and `aperture`, and refuses values that the camera does not have.
    static ExposureGrid read(Setting& table, const CameraProfile& camera);

    /// In ImageNet-ES's order: ISO changes fastest, then shutter, then aperture.
    [[nodiscard]] std::vector<Exposure> all() const;
};

}  // namespace bracket
