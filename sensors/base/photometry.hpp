#pragma once

#include "sensors/base/exposure.hpp"

namespace bracket {

/// The lens equation's lumped constant: the illuminance in the middle of the sensor is q·L/N² lux (ISO 12232).
inline constexpr double lens_q = 0.65;
/// RAW clips at an exposure of 78/ISO lux·s (ISO 12232).
inline constexpr double saturation_lux_s_iso = 78;
/// A reflected-light meter chooses N²/t = L·ISO/K (ISO 2720).
inline constexpr double meter_k = 12.5;
/// The share of RAW full scale at which a metered grey lands: 10.4%.
inline constexpr double metered_grey = meter_k * lens_q / saturation_lux_s_iso;

/// The luminance that just clips at this exposure.
inline double clipping_cd_m2(const Exposure& exposure) {
    return saturation_lux_s_iso / (lens_q * exposure.brightness());
}

}  // namespace bracket
