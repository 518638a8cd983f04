#pragma once

#include <opencv2/core/mat.hpp>

#include "sensors/base/random.hpp"

namespace bracket {

/// A Bayer sensor. DN is a digital number of the RAW file, and e an electron.
struct Sensor {
    int width_px = 0;
    int height_px = 0;
    double pixel_pitch_um = 0;
    double base_iso = 100;  ///< the speed at which a full well reads as white
    double full_well_e = 0;
    double read_noise_e = 0;   ///< before the gain
    double read_noise_dn = 0;  ///< after it
    int black_dn = 0;
    int white_dn = 0;
    cv::Matx33d xyz_to_camera;  ///< under D65, as DNG's ColorMatrix

    [[nodiscard]] double gain_dn_per_e(double iso) const {
        return (white_dn - black_dn) / full_well_e * iso / base_iso;
    }

    /// A green pixel's electrons for one lux-second of white light. The well fills at 78/ISO lux·s (ISO 12232).
    [[nodiscard]] double electrons_per_lux_s() const { return full_well_e * base_iso / 78; }

    /// Linear sRGB to the three filters' responses, scaled so that white gives green 1.
    [[nodiscard]] cv::Matx33d srgb_to_camera() const;
};

/// RAW values in an RGGB mosaic.
using Raw = cv::Mat1w;

/// What each pixel sees of linear sRGB through its colour filter.
cv::Mat1f mosaic(const cv::Mat3f& image, const Sensor& sensor);

/// Collects `mosaic` times `electrons_per_unit`, and reads it out. Each value is the mean of binning² sensor pixels,
/// with the smaller noise of that mean.
Raw read_out(const cv::Mat1f& mosaic, double electrons_per_unit, double iso, int binning, const Sensor& sensor,
             const Random& noise);

}  // namespace bracket
