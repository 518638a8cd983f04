#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sensors/io/image.hpp"
#include "sensors/pixel/sensor.hpp"

namespace bracket {

/// An S-curve from linear light to output codes: y = (1 + k)·x^c / (x^c + k), with RAW full scale at 1.
struct ToneCurve {
    double contrast = 1;     ///< c, the curve's log-log slope in the shadows
    double mid_grey = 0.46;  ///< the output for a correctly metered grey, which sets k
};

/// docs/camera.md describes each value.
struct IspSettings {
    double auto_white_balance = 0;
    std::optional<ToneCurve> tone_curve;  ///< without one, sRGB's, with a metered grey at 18%
    double denoise_levels = 0;
    double sharpen = 0;
    double sharpen_radius_px = 1;
    int jpeg_quality = 0;
};

/// Develops RAW into a picture.
class Isp {
public:
    Isp(const Sensor& sensor, const IspSettings& settings);

    /// The response that this frame's white balance takes for white, with green at 1.
    [[nodiscard]] cv::Vec3d neutral(const Raw& raw) const;

    /// Each RAW value stands for binning x binning sensor pixels, which scales the filters.
    [[nodiscard]] Image develop(const Raw& raw, double binning) const;
    /// The same without the last step, JPEG compression.
    [[nodiscard]] Image develop_uncompressed(const Raw& raw, double binning) const;

private:
    [[nodiscard]] Image colour(const Raw& raw) const;

    IspSettings settings_;
    cv::Vec3d daylight_;
    cv::Matx33f balanced_to_srgb_;
    std::vector<std::int32_t> tone_table_;
};

}  // namespace bracket
