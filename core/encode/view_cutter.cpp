#include "core/encode/view_cutter.hpp"

#include <ATen/ops/empty.h>
#include <opencv2/core.hpp>

#include <cmath>

#include "core/encode/augment.hpp"
#include "core/encode/resample.hpp"

namespace bracket {
namespace {

/// As Python rounds: halves go to the even neighbour.
int round_to_even(double value) { return static_cast<int>(std::nearbyint(value)); }

}  // namespace

Image plain_view(const Image& frame, const Preprocessing& steps) {
    cv::Size size(steps.resized_width_px, steps.resized_height_px);
    if (steps.short_side_px > 0) {
        const std::int64_t short_side = std::min(frame.cols, frame.rows);
        const auto scaled = [&](std::int64_t side) {
            return static_cast<int>(steps.short_side_px * side / short_side);
        };
        size = {scaled(frame.cols), scaled(frame.rows)};
    }
    const auto margin = [&](int side) { return round_to_even((side - steps.side_px) / 2.0); };
    return resample(frame, size, steps.filter, {margin(size.width), margin(size.height), steps.side_px, steps.side_px});
}

cv::Rect random_crop(cv::Size frame, double min_area, Random random) {
    constexpr double widest = 4.0 / 3;
    for (int attempt = 0; attempt < 10; ++attempt) {
        const double area = random.uniform(min_area, 1) * frame.width * frame.height;
        const double aspect = std::pow(widest, random.uniform(-1, 1));
        const int width = round_to_even(std::sqrt(area * aspect));
        const int height = round_to_even(std::sqrt(area / aspect));
        if (width < 1 || width > frame.width || height < 1 || height > frame.height) continue;
        const int top = random.below(frame.height - height + 1);
        return {random.below(frame.width - width + 1), top, width, height};
    }
    const int width = std::min(frame.width, round_to_even(frame.height * widest));
    const int height = std::min(frame.height, round_to_even(frame.width * widest));
    return {(frame.width - width) / 2, (frame.height - height) / 2, width, height};
}

Tensor normalise(const cv::Mat3f& view, const Preprocessing& steps) {
    auto planes = at::empty({3, view.rows, view.cols}, at::kFloat);
    auto* output = planes.data_ptr<float>();
    const auto rescale = static_cast<float>(steps.rescale);
    for (int channel = 0; channel < 3; ++channel) {
        const float mean = steps.mean.at(channel);
        const float deviation = steps.deviation.at(channel);
        for (int y = 0; y < view.rows; ++y) {
            const auto* row = view[y];
            for (int x = 0; x < view.cols; ++x) *output++ = ((row[x][channel] * rescale) - mean) / deviation;
        }
    }
    return planes;
}

Tensor cut_view(const Image& frame, int number, const ViewStyle& style, const Random& random,
                const Preprocessing& steps) {
    if (number == 0) return normalise(plain_view(frame, steps), steps);
    const auto own = random.at(number);
    const cv::Size size(steps.side_px, steps.side_px);
    auto view =
        resample(frame(random_crop(frame.size(), style.min_area, own.at("crop"))), size, Filter::bilinear, {{}, size});
    if (style.flip && own.at("flip").coin()) cv::flip(view, view, 1);
    if (style.augment == Augment::augmix) return normalise(augmix(view, own.at("augmix")), steps);
    if (style.augment == Augment::photometric) view = jitter_photometry(view, own.at("photometric"));
    return normalise(view, steps);
}

}  // namespace bracket
