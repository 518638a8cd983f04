#include "sensors/pixel/sensor.hpp"

#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>

namespace bracket {

cv::Matx33d Sensor::srgb_to_camera() const {
    const cv::Matx33d srgb_to_xyz(0.4124564, 0.3575761, 0.1804375, 0.2126729, 0.7151522, 0.0721750, 0.0193339,
                                  0.1191920, 0.9503041);
    const cv::Matx33d response = xyz_to_camera * srgb_to_xyz;
    return response * (1 / (response * cv::Vec3d::all(1))[1]);
}

cv::Mat1f mosaic(const cv::Mat3f& image, const Sensor& sensor) {
    const cv::Matx33f response = sensor.srgb_to_camera();
    cv::Mat1f filtered(image.size());
    for (int y = 0; y < image.rows; ++y) {
        for (int x = 0; x < image.cols; ++x) {
            const int filter = (y % 2) + (x % 2);
            filtered(y, x) = std::max((response.row(filter) * image(y, x))[0], 0.F);
        }
    }
    return filtered;
}

Raw read_out(const cv::Mat1f& mosaic, double electrons_per_unit, double iso, int binning, const Sensor& sensor,
             const Random& noise) {
    const int pixels = binning * binning;
    const double gain = sensor.gain_dn_per_e(iso);
    const auto summed_e_per_unit = static_cast<float>(electrons_per_unit * pixels);
    const auto summed_well_e = static_cast<float>(sensor.full_well_e * pixels);
    const auto dn_per_summed_e = static_cast<float>(gain / pixels);
    // Nothing clips between the two read noises, so they add as one normal.
    const auto read_dn = static_cast<float>(std::hypot(gain * sensor.read_noise_e, sensor.read_noise_dn) / binning);
    const auto black_dn = static_cast<float>(sensor.black_dn);
    const auto white_dn = static_cast<float>(sensor.white_dn);

    Raw raw(mosaic.size());
    for (int y = 0; y < raw.rows; ++y) {
        auto random = noise.at(y);
        for (int x = 0; x < raw.cols; ++x) {
            const auto [shot, read] = random.normal_pair();
            const float electrons = std::min(random.poisson(mosaic(y, x) * summed_e_per_unit, shot), summed_well_e);
            const float level = (electrons * dn_per_summed_e) + (read * read_dn) + black_dn;
            raw(y, x) = static_cast<std::uint16_t>(cvRound(std::clamp(level, 0.F, white_dn)));
        }
    }
    return raw;
}

}  // namespace bracket
