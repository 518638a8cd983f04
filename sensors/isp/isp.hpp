#pragma once

#include <cstdint>
#include <vector>

#include "sensors/io/image.hpp"
#include "sensors/pixel/sensor.hpp"

namespace bracket {

/// The S-curve from linear light to output codes: y = (1 + k)·x^c / (x^c + k), with full scale at 1.
struct ToneCurve {
    double contrast = 1;     ///< c, the curve's log-log slope in the shadows
    double mid_grey = 0.46;  ///< the output for a correctly metered grey, which sets k
};

/// The share of RAW full scale at which a metered grey lands: K·q/78 (ISO 2720, ISO 12232).
inline constexpr double metered_grey = 12.5 * 0.65 / 78;

/// Develops RAW into a picture: demosaic, black level, daylight white balance, colour matrix, tone curve.
class Isp {
public:
    Isp(const Sensor& sensor, const ToneCurve& curve);
    [[nodiscard]] Image develop(const Raw& raw) const;

private:
    float black_dn_;
    cv::Vec3f balance_per_dn_;
    cv::Matx33f balanced_to_srgb_;
    std::vector<std::uint8_t> tone_table_;
};

}  // namespace bracket
