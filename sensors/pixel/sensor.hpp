#pragma once

#include <limits>
#include <optional>

#include "sensors/base/photometry.hpp"
#include "sensors/base/random.hpp"
#include "sensors/io/raw.hpp"

namespace bracket {

/// A second conversion gain, with less read noise and a smaller well.
struct DualGain {
    double from_iso = 0;
    double read_noise_e = 0;
    double full_well_e = 0;
};

/// An image sensor. DN is a digital number of the RAW file, and e an electron. docs/camera.md describes each value.
struct Sensor {
    int width_px = 0;
    int height_px = 0;
    double pixel_pitch_um = 0;
    Mosaic mosaic = Mosaic::rggb;
    cv::Matx33d xyz_to_camera;
    double readout_s = 0;

    double base_iso = 100;
    double highest_analog_iso = std::numeric_limits<double>::infinity();
    double full_well_e = 0;
    int black_dn = 0;
    int white_dn = 0;

    double read_noise_e = 0;
    double read_noise_dn = 0;
    double row_noise_dn = 0;
    double dark_current_e_s = 0;
    double prnu = 0;
    double dsnu_e = 0;
    int serial = 0;
    std::optional<DualGain> dual_gain;

    [[nodiscard]] double gain_dn_per_e(double iso) const {
        return (white_dn - black_dn) / full_well_e * iso / base_iso;
    }
    /// A green pixel's electrons for one lux-second of white light.
    [[nodiscard]] double electrons_per_lux_s() const { return full_well_e * base_iso / saturation_lux_s_iso; }
    /// Linear sRGB to the three filters' responses, scaled so that white gives green 1. Without filters each is
    /// luminance.
    [[nodiscard]] cv::Matx33d srgb_to_camera() const;
};

/// The light on the middle of a sensor.
struct Irradiance {
    cv::Mat1f filtered_cd_m2;       ///< the scene's luminance, as each pixel's colour filter passes it
    double binning = 1;             ///< each value stands for the mean of binning x binning pixels
    std::vector<double> row_gains;  ///< for flicker; empty if the light is steady
};

/// Collects the light and reads it out. A binned value has the smaller noise of its mean, and finer steps to match.
/// Temporal noise comes from `noise`, and the fixed patterns from the sensor's serial number.
Raw read_out(const Irradiance& light, const Exposure& exposure, const Sensor& sensor, const Random& noise);

}  // namespace bracket
