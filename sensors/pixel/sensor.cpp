#include "sensors/pixel/sensor.hpp"

#include <opencv2/core.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

#include "sensors/io/colour.hpp"
#include "sensors/pixel/read_row.hpp"

namespace bracket {

cv::Matx33d Sensor::srgb_to_camera() const {
    if (mosaic == Mosaic::mono) return cv::Matx31d::ones() * luminance_weights();
    const cv::Matx33d response = xyz_to_camera * srgb_to_xyz();
    return response * (1 / (response * cv::Vec3d::all(1))[1]);
}

Raw read_out(const Irradiance& light, const Exposure& exposure, const Sensor& sensor, const Random& noise) {
    const auto& signal = light.filtered_cd_m2;
    const double pixels = light.binning * light.binning;
    // A mean of many pixels has finer steps than one pixel, so it takes the spare bits of its 16.
    const double scale = light.binning > 1 ? std::bit_floor(65535U / sensor.white_dn) : 1;
    const double rounding_variance = std::max((1 / pixels) - (1 / (scale * scale)), 0.0) / 12;

    const auto stage = sensor.dual_gain && exposure.iso >= sensor.dual_gain->from_iso
                           ? *sensor.dual_gain
                           : DualGain{.read_noise_e = sensor.read_noise_e, .full_well_e = sensor.full_well_e};
    const double gain = sensor.gain_dn_per_e(exposure.iso);
    const double digital_gain = std::max(exposure.iso / sensor.highest_analog_iso, 1.0);
    // Nothing clips between the two read noises, so they add as one normal.
    const double read_variance =
        (std::pow(gain * stage.read_noise_e, 2) + std::pow(digital_gain * sensor.read_noise_dn, 2)) / pixels;
    const double row_dn = digital_gain * sensor.row_noise_dn / std::sqrt(light.binning);
    const double e_per_cd_m2 =
        pixels * sensor.electrons_per_lux_s() * lens_q * exposure.shutter_s / std::pow(exposure.f_number, 2);

    // Where the well fills before the converter does, that is white. A higher level would tint blown highlights.
    const double white_dn =
        scale * std::min<double>(sensor.white_dn, sensor.black_dn + std::ceil(gain * stage.full_well_e));

    // The electrons of a bin are drawn as one sum.
    const RowReading common{.dark_e = static_cast<float>(pixels * sensor.dark_current_e_s * exposure.shutter_s),
                            .full_well_e = static_cast<float>(pixels * stage.full_well_e),
                            .dn_per_e = static_cast<float>(scale * gain / pixels),
                            .read_noise_dn = static_cast<float>(scale * std::sqrt(read_variance + rounding_variance)),
                            .prnu = static_cast<float>(sensor.prnu / light.binning),
                            .dsnu_dn = static_cast<float>(scale * gain * sensor.dsnu_e / light.binning),
                            .white_dn = static_cast<float>(white_dn),
                            .first_column = -(signal.cols / 2)};
    Raw raw{.values = cv::Mat1w(signal.size()),
            .mosaic = sensor.mosaic,
            .black_dn = scale * sensor.black_dn,
            .white_dn = white_dn,
            .exposure = exposure,
            .xyz_to_camera = sensor.xyz_to_camera};
    const auto pattern = Random(sensor.serial).at("fixed pattern");
    cv::parallel_for_(cv::Range(0, signal.rows), [&](const cv::Range& rows) {
        for (int y = rows.start; y < rows.end; ++y) {
            auto row = common;
            row.noise = noise.at(y);
            row.pattern = pattern.at(y - (signal.rows / 2));  // Counted from the middle, where every crop is centred.
            row.e_per_unit = static_cast<float>(e_per_cd_m2 * (light.row_gains.empty() ? 1 : light.row_gains[y]));
            row.offset_dn = static_cast<float>(raw.black_dn + (scale * row_dn * Random(row.noise).normal()));
            read_row(row, signal[y], raw.values[y], signal.cols);
        }
    });
    return raw;
}

}  // namespace bracket
