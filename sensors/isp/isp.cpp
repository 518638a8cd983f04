#include "sensors/isp/isp.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>

namespace bracket {
namespace {

constexpr int tone_steps = 16383;

}  // namespace

Isp::Isp(const Sensor& sensor, const ToneCurve& curve) : black_dn_(static_cast<float>(sensor.black_dn)) {
    const cv::Vec3d neutral = sensor.srgb_to_camera() * cv::Vec3d::all(1);
    for (int channel = 0; channel < 3; ++channel) {
        balance_per_dn_[channel] = static_cast<float>(1 / (neutral[channel] * (sensor.white_dn - sensor.black_dn)));
    }
    balanced_to_srgb_ = sensor.srgb_to_camera().inv() * cv::Matx33d::diag(neutral);

    const double grey = std::pow(metered_grey, curve.contrast);
    const double knee = grey * (1 - curve.mid_grey) / (curve.mid_grey - grey);
    for (int step = 0; step <= tone_steps; ++step) {
        const double powered = std::pow(static_cast<double>(step) / tone_steps, curve.contrast);
        tone_table_.push_back(cv::saturate_cast<std::uint8_t>(255 * (1 + knee) * powered / (powered + knee)));
    }
}

Image Isp::develop(const Raw& raw) const {
    cv::Mat3w camera_rgb;
    cv::cvtColor(raw, camera_rgb, cv::COLOR_BayerRGGB2RGB);
    Image picture(raw.size());
    for (int y = 0; y < raw.rows; ++y) {
        for (int x = 0; x < raw.cols; ++x) {
            cv::Vec3f balanced;
            for (int channel = 0; channel < 3; ++channel) {
                // Green saturates first. Clipping all three there keeps blown highlights white, not magenta.
                const float level = static_cast<float>(camera_rgb(y, x)[channel]) - black_dn_;
                balanced[channel] = std::min(level * balance_per_dn_[channel], 1.F);
            }
            const cv::Vec3f linear = balanced_to_srgb_ * balanced;
            for (int channel = 0; channel < 3; ++channel) {
                picture(y, x)[channel] = tone_table_[std::clamp(cvRound(linear[channel] * tone_steps), 0, tone_steps)];
            }
        }
    }
    return picture;
}

}  // namespace bracket
