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

Crop plain_crop(const Image& frame, const Preprocessing& steps) {
    cv::Size size(steps.resized_width_px, steps.resized_height_px);
    if (steps.short_side_px > 0) {
        const std::int64_t short_side = std::min(frame.cols, frame.rows);
        const auto scaled = [&](std::int64_t side) {
            return static_cast<int>(steps.short_side_px * side / short_side);
        };
        size = {scaled(frame.cols), scaled(frame.rows)};
    }
    const auto margin = [&](int side) { return round_to_even((side - steps.side_px) / 2.0); };
    return {.frame = frame,
            .source = {{}, frame.size()},
            .size = size,
            .filter = steps.filter,
            .keep = {margin(size.width), margin(size.height), steps.side_px, steps.side_px}};
}

/// The model's input from values of 0 to 255.
Tensor normalise(const cv::Mat& view, const Preprocessing& steps) {
    auto planes = at::empty({3, view.rows, view.cols}, at::kFloat);
    std::array<cv::Mat, 3> channels;
    cv::split(view, channels.data());
    for (int channel = 0; channel < 3; ++channel) {
        const double deviation = steps.deviation.at(channel);
        cv::Mat plane(view.size(), CV_32F, planes[channel].data_ptr());
        channels.at(channel).convertTo(plane, CV_32F, steps.rescale / deviation, -steps.mean.at(channel) / deviation);
    }
    return planes;
}

bool is_augmented(int number, const ViewStyle& style) { return number != 0 && style.augment != Augment::none; }

}  // namespace

Image Crop::pixels() const {
    auto view = resample(frame(source), size, filter, keep);
    if (flip) cv::flip(view, view, 1);
    return view;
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

Crop crop_of_view(const Image& frame, int number, const ViewStyle& style, const Random& random,
                  const Preprocessing& steps) {
    if (number == 0) return plain_crop(frame, steps);
    const auto own = random.at(number);
    const cv::Size size(steps.side_px, steps.side_px);
    return {.frame = frame,
            .source = random_crop(frame.size(), style.min_area, own.at("crop")),
            .size = size,
            .keep = {{}, size},
            .flip = style.flip && own.at("flip").coin()};
}

Tensor cut_view(const Image& frame, int number, const ViewStyle& style, const Random& random,
                const Preprocessing& steps) {
    const auto view = crop_of_view(frame, number, style, random, steps).pixels();
    if (!is_augmented(number, style)) return normalise(view, steps);
    const auto own = random.at(number);
    if (style.augment == Augment::augmix) return normalise(augmix(view, own.at("augmix")), steps);
    return normalise(jitter_photometry(view, own.at("photometric")), steps);
}

ViewCut::ViewCut(const Image& frame, int number, const ViewStyle& style, const Random& random,
                 const Preprocessing& steps)
    : make_([=] { return cut_view(frame, number, style, random, steps); }) {
    if (!is_augmented(number, style)) crop_ = crop_of_view(frame, number, style, random, steps);
}

}  // namespace bracket
