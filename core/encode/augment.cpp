#include "core/encode/augment.hpp"

#include <opencv2/core.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "sensors/io/colour.hpp"

namespace bracket {
namespace {

using Histogram = std::array<int, 256>;

/// Maps each value through `curve(channel, value)`.
template <typename Curve>
Image map_values(const Image& image, Curve curve) {
    Image table(1, 256);
    for (int channel = 0; channel < 3; ++channel) {
        for (int value = 0; value < 256; ++value)
            table(value)[channel] = cv::saturate_cast<std::uint8_t>(curve(channel, value));
    }
    Image mapped;
    cv::LUT(image, table, mapped);
    return mapped;
}

struct Occupied {
    Histogram counts{};
    int lowest = 255;
    int highest = 0;
};

std::array<Occupied, 3> histograms(const Image& image) {
    std::array<Occupied, 3> channels{};
    for (const auto& pixel : image) {
        for (int channel = 0; channel < 3; ++channel) {
            auto& [counts, lowest, highest] = channels.at(channel);
            ++counts[pixel[channel]];
            lowest = std::min<int>(lowest, pixel[channel]);
            highest = std::max<int>(highest, pixel[channel]);
        }
    }
    return channels;
}

Image autocontrast(const Image& image) {
    const auto channels = histograms(image);
    return map_values(image, [&](int channel, int value) {
        const auto& [counts, lowest, highest] = channels.at(channel);
        if (highest == lowest) return value;
        const double gain = 255.0 / (highest - lowest);
        return static_cast<int>((value * gain) - (lowest * gain));
    });
}

Image equalize(const Image& image) {
    const auto channels = histograms(image);
    return map_values(image, [&](int channel, int value) {
        const auto& [counts, lowest, highest] = channels.at(channel);
        const int step = (static_cast<int>(image.total()) - counts[highest]) / 255;
        return step == 0 ? value : std::accumulate(counts.begin(), counts.begin() + value, step / 2) / step;
    });
}

/// `to_source` maps an output pixel's centre into the image. What falls outside is black.
Image warp(const Image& image, const cv::Matx23d& to_source) {
    Image warped(image.size(), cv::Vec3b());
    const auto at = [&](int y, int x) {
        return cv::Vec3d(image(std::clamp(y, 0, image.rows - 1), std::clamp(x, 0, image.cols - 1)));
    };
    const auto between = [](const cv::Vec3d& from, const cv::Vec3d& to, double share) {
        return from + (to - from) * share;
    };
    for (int y = 0; y < image.rows; ++y) {
        for (int x = 0; x < image.cols; ++x) {
            const cv::Vec2d source = to_source * cv::Vec3d(x + 0.5, y + 0.5, 1);
            if (source[0] < 0 || source[0] >= image.cols || source[1] < 0 || source[1] >= image.rows) continue;
            const int left = cvFloor(source[0] - 0.5);
            const int top = cvFloor(source[1] - 0.5);
            const double across = source[0] - 0.5 - left;
            const auto value =
                between(between(at(top, left), at(top, left + 1), across),
                        between(at(top + 1, left), at(top + 1, left + 1), across), source[1] - 0.5 - top);
            for (int channel = 0; channel < 3; ++channel)
                warped(y, x)[channel] = static_cast<std::uint8_t>(value[channel]);
        }
    }
    return warped;
}

Image rotate(const Image& image, double degrees) {
    const double cosine = std::cos(degrees * std::numbers::pi / 180);
    const double sine = std::sin(degrees * std::numbers::pi / 180);
    const double x = image.cols / 2.0;
    const double y = image.rows / 2.0;
    return warp(image, {cosine, -sine, x - (cosine * x) + (sine * y), sine, cosine, y - (sine * x) - (cosine * y)});
}

}  // namespace

Image apply_augmix_step(const Image& image, AugMixStep step, double level, int sign) {
    const double shear = sign * level * 0.03;
    const double shift_px = sign * std::floor(level * image.cols / 30);
    const int solarize_from = 256 - static_cast<int>(level * 25.6);
    switch (step) {
        case AugMixStep::autocontrast: return autocontrast(image);
        case AugMixStep::equalize: return equalize(image);
        case AugMixStep::posterize: return map_values(image, [](int, int value) { return value & 0xf0; });
        case AugMixStep::solarize:
            return map_values(image, [&](int, int value) { return value < solarize_from ? value : 255 - value; });
        case AugMixStep::rotate: return rotate(image, sign * std::floor(3 * level));
        case AugMixStep::shear_x: return warp(image, {1, shear, 0, 0, 1, 0});
        case AugMixStep::shear_y: return warp(image, {1, 0, 0, shear, 1, 0});
        case AugMixStep::translate_x: return warp(image, {1, 0, shift_px, 0, 1, 0});
        case AugMixStep::translate_y: return warp(image, {1, 0, 0, 0, 1, shift_px});
    }
    return image;
}

cv::Mat3f augmix(const Image& image, Random random) {
    std::array<double, 3> weights{};  // Exponentials over their sum are Dirichlet(1, 1, 1).
    for (auto& weight : weights) weight = -std::log(random.uniform());
    const double original_share = random.uniform();
    const double scale = (1 - original_share) / (weights[0] + weights[1] + weights[2]);

    cv::Mat3f blend;
    image.convertTo(blend, CV_32F, original_share);
    for (const double weight : weights) {
        Image chain = image;
        for (int steps = 1 + random.below(3); steps > 0; --steps) {
            const auto step = static_cast<AugMixStep>(random.below(augmix_step_count));
            const double level = random.uniform(0.1, 1);
            chain = apply_augmix_step(chain, step, level, random.coin() ? 1 : -1);
        }
        cv::addWeighted(blend, 1, chain, weight * scale, 0, blend, CV_32F);
    }
    return blend;
}

Image jitter_photometry(const Image& image, Random random) {
    const auto up_to_times = [&](double factor) { return std::pow(factor, random.uniform(-1, 1)); };
    const double brightness = up_to_times(2);
    const double contrast = up_to_times(1.5);
    const double gamma = up_to_times(2);
    const double saturation = up_to_times(1.5);
    const std::array tint{up_to_times(1.1), up_to_times(1.1), up_to_times(1.1)};

    const double pivot = luminance(cv::mean(image)) / 255;
    const auto toned = map_values(image, [&](int channel, int value) {
        const double level = brightness * tint.at(channel) * (pivot + (contrast * ((value / 255.0) - pivot)));
        return 255 * std::pow(std::clamp(level, 0.0, 1.0), gamma);
    });
    const cv::Matx33d to_grey = cv::Matx31d::ones() * luminance_weights();
    Image coloured;
    cv::transform(toned, coloured, saturation * cv::Matx33d::eye() + (1 - saturation) * to_grey);
    return coloured;
}

}  // namespace bracket
