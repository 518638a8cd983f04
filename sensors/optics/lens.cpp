#include "sensors/optics/lens.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace bracket {
namespace {

constexpr std::array<double, 3> wavelengths_um{0.61, 0.54, 0.46};

/// The modulation transfer of a perfect round aperture, at a frequency given as a fraction of its cut-off.
double airy_transfer(double frequency) {
    if (frequency >= 1) return 0;
    return 2 / std::numbers::pi * (std::acos(frequency) - (frequency * std::sqrt(1 - (frequency * frequency))));
}

/// The pattern is often narrower than a pixel, so sampling it would alias. Invert its transfer function instead.
cv::Mat1f airy_kernel(double cutoff_cycles_per_px) {
    const int radius = std::clamp(static_cast<int>(std::ceil(8 / cutoff_cycles_per_px)), 4, 256);
    const int side = (2 * radius) + 1;
    cv::Mat1d cosines(side, side);
    cv::Mat1d transfer(side, side);
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) {
            cosines(row, column) = std::cos(2 * std::numbers::pi * (row - radius) * (column - radius) / side) / side;
            transfer(row, column) =
                airy_transfer(std::hypot(row - radius, column - radius) / side / cutoff_cycles_per_px);
        }
    }
    cv::Mat1f kernel;
    cv::Mat(cosines * transfer * cosines).convertTo(kernel, CV_32F);
    return kernel;
}

}  // namespace

cv::Mat3f diffract(const cv::Mat3f& image, double f_number, double pixel_pitch_um) {
    std::vector<cv::Mat> channels;
    cv::split(image, channels);
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        const auto kernel = airy_kernel(pixel_pitch_um / (wavelengths_um.at(channel) * f_number));
        cv::filter2D(channels[channel], channels[channel], -1, kernel);
    }
    cv::Mat3f blurred;
    cv::merge(channels, blurred);
    return blurred;
}

}  // namespace bracket
