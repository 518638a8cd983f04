#include "sensors/isp/isp.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>

#include "sensors/io/colour.hpp"
#include "sensors/io/jpeg.hpp"
#include "sensors/isp/develop_row.hpp"

namespace bracket {
namespace {

double tone(const std::optional<ToneCurve>& curve, double light) {
    if (!curve) return linear_to_srgb(std::min(light * 0.18 / metered_grey, 1.0));
    const double grey = std::pow(metered_grey, curve->contrast);
    const double knee = grey * (1 - curve->mid_grey) / (curve->mid_grey - grey);
    const double powered = std::pow(light, curve->contrast);
    return (1 + knee) * powered / (powered + knee);
}

}  // namespace

Isp::Isp(const Sensor& sensor, const IspSettings& settings)
    : settings_(settings),
      daylight_(sensor.srgb_to_camera() * cv::Vec3d::all(1)),
      balanced_to_srgb_(sensor.mosaic == Mosaic::mono ? cv::Matx33d::eye()
                                                      : sensor.srgb_to_camera().inv() * cv::Matx33d::diag(daylight_)) {
    for (int step = 0; step <= tone_steps; ++step) {
        tone_table_.push_back(
            cvRound(255 * tone(settings.tone_curve, std::pow(static_cast<double>(step) / tone_steps, 2))));
    }
}

cv::Vec3d Isp::neutral(const Raw& raw) const {
    if (settings_.auto_white_balance == 0 || raw.mosaic == Mosaic::mono) return daylight_;
    // Grey world, on a sample. The stride is odd, so that it meets every filter.
    const int stride = 1 + (2 * (std::min(raw.values.cols, raw.values.rows) / 200));
    cv::Vec3d sums;
    cv::Vec3d counts;
    for (int y = 0; y < raw.values.rows; y += stride) {
        for (int x = 0; x < raw.values.cols; x += stride) {
            const int colour = colour_at(raw.mosaic, y, x);
            sums[colour] +=
                std::min((raw.values(y, x) - raw.black_dn) / (raw.white_dn - raw.black_dn) / daylight_[colour], 1.0);
            counts[colour] += 1;
        }
    }
    constexpr double noise_floor = 1e-4;  // A black frame keeps the daylight balance.
    const auto mean = [&](int colour) { return std::max(sums[colour] / counts[colour], 0.0) + noise_floor; };
    auto response = daylight_;
    for (const int colour : {0, 2}) {
        const double cast = std::clamp(std::pow(mean(colour) / mean(1), settings_.auto_white_balance), 0.25, 4.0);
        response[colour] =
            std::min(daylight_[colour] * cast, std::max(daylight_[colour], 1.0));  // Or highlights would not be white.
    }
    return response;
}

Image Isp::colour(const Raw& raw) const {
    RowDevelopment common{.mono = raw.mosaic == Mosaic::mono,
                          .black_dn = static_cast<float>(raw.black_dn),
                          .tone_table = tone_table_.data()};
    const auto white = neutral(raw);
    for (int colour = 0; colour < 3; ++colour)
        common.balance_per_dn.at(colour) = static_cast<float>(1 / (white[colour] * (raw.white_dn - raw.black_dn)));
    std::ranges::copy(balanced_to_srgb_.val, common.balanced_to_srgb.begin());

    cv::Mat1w padded;  // Reflection keeps the mosaic's phase.
    cv::copyMakeBorder(raw.values, padded, 1, 1, 1, row_padding, cv::BORDER_REFLECT_101);
    Image picture(raw.values.rows, raw.values.cols + row_padding);
    cv::parallel_for_(cv::Range(0, picture.rows), [&](const cv::Range& rows) {
        for (int y = rows.start; y < rows.end; ++y) {
            auto row = common;
            row.green_first = colour_at(raw.mosaic, y, 0) == 1;
            row.has_red = colour_at(raw.mosaic, y, row.green_first ? 1 : 0) == 0;
            develop_row(row, padded[y] + 1, padded[y + 1] + 1, padded[y + 2] + 1, picture.ptr<std::uint8_t>(y),
                        raw.values.cols);
        }
    });
    return picture.colRange(0, raw.values.cols);
}

Image Isp::develop_uncompressed(const Raw& raw, double binning) const {
    auto picture = colour(raw);
    // A filter would take the padding beside the picture for a part of it.
    if (settings_.denoise_levels > 0 || settings_.sharpen > 0) picture = picture.clone();
    if (settings_.denoise_levels > 0) {
        constexpr double denoise_radius_px = 2;
        Image smooth;
        cv::bilateralFilter(picture, smooth, 5, settings_.denoise_levels / binning, denoise_radius_px / binning);
        picture = smooth;
    }
    if (settings_.sharpen > 0) {
        Image soft;
        cv::GaussianBlur(picture, soft, {}, settings_.sharpen_radius_px / binning);
        cv::addWeighted(picture, 1 + settings_.sharpen, soft, -settings_.sharpen, 0, picture);
    }
    return picture;
}

Image Isp::develop(const Raw& raw, double binning) const {
    auto picture = develop_uncompressed(raw, binning);
    if (settings_.jpeg_quality > 0) return decode_jpeg(encode_jpeg(picture, settings_.jpeg_quality));
    return picture.isContinuous() ? picture : picture.clone();
}

}  // namespace bracket
