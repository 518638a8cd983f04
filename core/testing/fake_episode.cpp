#include <ATen/ops/eye.h>

#include <algorithm>
#include <cmath>

#include "core/run/uniform.hpp"
#include "core/testing/bracket_testing.hpp"
#include "sensors/camera/exposure_grid.hpp"

namespace bracket {

FakeEpisode::FakeEpisode(int classes)
    : exposures(ExposureGrid{}.all()),
      model_head{.class_features = at::eye(classes)},
      model_shape{.blocks = 12, .tokens = 5, .width = 4, .feature_size = classes, .text_blocks = 12, .text_width = 4} {
    pixels_of = [](const Frame& frame) {
        const double linear = 0.18 * frame.exposure.brightness() / 0.25;
        return at::full({8, 8, 3}, std::round(255 * std::pow(std::min(linear, 1.0), 1 / 2.2)), at::kByte);
    };
    features_of = [this](const View& view) {
        auto row = at::zeros({model_head.class_features.size(1)});
        row[0] = 4 - (std::abs(pixels(view.frame).to(at::kDouble).mean().item<double>() - 117) / 40);
        return row;
    };
    moments_of = [this](const Views& /*views*/, const Taps& taps) {
        auto zeros = at::zeros({std::ssize(taps.layers), model_shape.tokens, model_shape.width});
        if (taps.pooling == Pooling::pooled) zeros = zeros.select(1, 0);
        return Moments{.mean = zeros, .variance = zeros.clone()};
    };
    forward_of = [this](const Views& views, const Tuning& tuning, const std::vector<int>& layers) {
        const auto tokens = at::zeros({std::ssize(views), model_shape.tokens, model_shape.width});
        return ForwardPass{.features = features(views, tuning.prompts), .layers = std::vector(layers.size(), tokens)};
    };
    class_features_of = [this](const Prompts& /*prompts*/) { return model_head.class_features; };
}

void FakeEpisode::next() {
    ++episode_number_;
    frame_count_ = 0;
    composed_.clear();
    shots.clear();
    encoded.clear();
    logged.clear();
    traced.clear();
}

Frame FakeEpisode::shoot(const Exposure& exposure) {
    shots.push_back(exposure);
    return {.index = frame_count_++, .exposure = exposure};
}

Frame FakeEpisode::shoot_auto(Metering /*metering*/, double compensation_stops) {
    auto exposure = metered;
    exposure.shutter_s *= std::exp2(compensation_stops);
    return shoot(exposure);
}

Tensor FakeEpisode::pixels(const Frame& frame) {
    return composed_.contains(frame.index) ? composed_.at(frame.index).clone() : pixels_of(frame);
}

Frame FakeEpisode::compose(const Tensor& pixels) {
    composed_[frame_count_] = pixels.clone();
    return {.index = frame_count_++};
}

Tensor FakeEpisode::features(const Views& views, const Prompts& /*visual_prompts*/) {
    encoded.insert(encoded.end(), views.begin(), views.end());
    std::vector<Tensor> rows(views.size());
    std::ranges::transform(views, rows.begin(), features_of);
    return at::stack(rows).to(at::kFloat);
}

std::vector<Moments> FakeEpisode::moments(const std::vector<Views>& groups, const Taps& taps) {
    std::vector<Moments> all(groups.size());
    std::ranges::transform(groups, all.begin(), [&](const Views& views) { return moments_of(views, taps); });
    return all;
}

ForwardPass FakeEpisode::forward(const Views& views, const Tuning& tuning, const std::vector<int>& layers) {
    return forward_of(views, tuning, layers);
}

Tensor FakeEpisode::class_features(const Prompts& text_prompts) { return class_features_of(text_prompts); }

Tensor FakeEpisode::uniform(std::string_view purpose, int count) {
    return uniform_tensor(Random(episode_number_).at(purpose), count);
}

}  // namespace bracket
