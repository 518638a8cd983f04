#include <ATen/ops/stack.h>

#include "core/api/plugin.hpp"

namespace bracket {

Episode::~Episode() = default;
Parameters::~Parameters() = default;
Setup::~Setup() = default;
Plugin::~Plugin() = default;

void Setup::require(const Exposure& /*exposure*/) const {}
void Setup::require_auto(Metering /*metering*/, double /*compensation_stops*/) const {}

void Plugin::prepare(Setup& /*setup*/) {}

Views views_of(const Frames& frames, int count) {
    Views views;
    for (const auto& frame : frames) {
        for (int number = 0; number < count; ++number) views.push_back({.frame = frame, .number = number});
    }
    return views;
}

Tensor Head::logits(const Tensor& features) const { return logits(features, class_features); }

Tensor Head::logits(const Tensor& features, const Tensor& other_class_features) const {
    // Summing in double hides the order of the sum, so a view's logits do not depend on the other rows, and two
    // classes of the same name tie exactly.
    const auto products = features.to(at::kDouble).matmul(other_class_features.to(at::kDouble).t()) * scale;
    return (bias.defined() ? products + bias : products).to(at::kFloat);
}

Frames Episode::shoot(const std::vector<Exposure>& exposures) {
    Frames frames;
    frames.reserve(exposures.size());
    for (const auto& exposure : exposures) frames.push_back(shoot(exposure));
    return frames;
}

Encoding Episode::encode(const Views& views) {
    const auto encoded = features(views, {});
    return {.features = encoded, .logits = head().logits(encoded)};
}

Tensor Episode::distances(const std::vector<Views>& groups, const Source& source) {
    std::vector<Tensor> rows;
    for (const auto& [mean, variance] : moments(groups, source.taps)) {
        const auto squares = (mean - source.moments.mean).square() + (variance - source.moments.variance).square();
        rows.push_back(squares.flatten(1).sum(1));
    }
    return at::stack(rows);
}

void Episode::trace(const std::string& /*name*/, const Tensor& /*value*/) {}

Prediction Prediction::from_logits(const Tensor& logits) {
    return {.scores = logits.detach(), .confidence = logits.softmax(-1).max().item<double>()};
}

Prediction Prediction::from_votes(const Tensor& votes) {
    return {.scores = votes.detach(), .confidence = votes.max().item<double>() / votes.sum().item<double>()};
}

}  // namespace bracket
