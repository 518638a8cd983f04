#include "core/api/exposure_search.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace bracket {
namespace {

/// A camera's tone curve is an S over the stops, so the logit of a frame's level is nearly linear in them. A camera
/// with another slope only makes the search take a further shot.
double stops_of(double level) {
    constexpr double logits_per_stop = 0.75;
    constexpr double half_a_code = 0.5 / 255;
    level = std::clamp(level, half_a_code, 1 - half_a_code);
    return std::log(level / (1 - level)) / logits_per_stop;
}

/// A setting that was not recorded is taken to be the same in every shot.
double or_one(double setting) { return std::isnan(setting) ? 1 : setting; }

}  // namespace

ExposureSearch::Settings::Settings(Parameters& parameters)
    : level(parameters.number("level", 0.38, Range::fraction,
                              "The mean of a well-exposed frame's values, where white is 1")),
      shutter_cost_stops(
          parameters.number("shutter_cost", 3, {.low = 0, .high = 100},
                            "The stops of error that are worth accepting to avoid the longest shutter time")) {}

ExposureSearch::ExposureSearch(Episode& episode, const Settings& settings)
    : episode_(&episode), level_(settings.level) {
    std::vector<double> brightnesses_stops;
    double longest_s = 0;
    double total_s = 0;
    for (const auto& exposure : episode.candidates()) {
        const Exposure known{or_one(exposure.iso), or_one(exposure.shutter_s), or_one(exposure.f_number)};
        candidates_.push_back({.exposure = exposure, .brightness_stops = std::log2(known.brightness())});
        brightnesses_stops.push_back(candidates_.back().brightness_stops);
        longest_s = std::max(longest_s, known.shutter_s);
        total_s += known.shutter_s;
    }
    time_left_s_ = std::max(total_s / 3, 2 * longest_s);
    // Until it has seen a frame, it expects the scene to suit the middle of what the camera offers.
    std::ranges::sort(brightnesses_stops);
    for (auto& candidate : candidates_) {
        candidate.error_stops = candidate.brightness_stops - brightnesses_stops[candidates_.size() / 2];
        candidate.price_stops = settings.shutter_cost_stops * or_one(candidate.exposure.shutter_s) / longest_s;
    }
}

Frame ExposureSearch::first() {
    if (const auto frame = take()) return *frame;
    throw std::invalid_argument("there is no candidate to shoot");
}

std::optional<Frame> ExposureSearch::take(double offset_stops, double limit_stops) {
    const auto cost_stops = [&](const Candidate& candidate) {
        const bool can_be_shot = shots_left_ > 0 && or_one(candidate.exposure.shutter_s) <= time_left_s_;
        if (candidate.is_taken || (!candidate.frame && !can_be_shot)) return std::numeric_limits<double>::infinity();
        return std::abs(candidate.error_stops - offset_stops) + candidate.price_stops;
    };
    while (!candidates_.empty()) {
        auto& cheapest = *std::ranges::min_element(candidates_, {}, cost_stops);
        if (cost_stops(cheapest) >= limit_stops) break;
        if (cheapest.frame) {
            cheapest.is_taken = true;
            return cheapest.frame;
        }
        shoot(cheapest);
    }
    return std::nullopt;
}

void ExposureSearch::shoot(Candidate& candidate) {
    const auto frame = episode_->shoot(candidate.exposure);
    candidate.frame = frame;
    candidate.error_stops = stops_of(level_of(episode_->pixels(frame))) - stops_of(level_);
    --shots_left_;
    time_left_s_ -= or_one(candidate.exposure.shutter_s);
    // The frame nearest the level has lost least to black and white, so it predicts best.
    if (std::abs(candidate.error_stops) > least_error_stops_) return;
    least_error_stops_ = std::abs(candidate.error_stops);
    for (auto& other : candidates_) {
        if (!other.frame)
            other.error_stops = candidate.error_stops + other.brightness_stops - candidate.brightness_stops;
    }
}

double ExposureSearch::level_of(const Tensor& pixels) {
    constexpr std::int64_t samples_a_side = 64;
    const auto step = [&](int side) { return std::max<std::int64_t>(pixels.size(side) / samples_a_side, 1); };
    return pixels.slice(0, 0, {}, step(0)).slice(1, 0, {}, step(1)).mean(at::kDouble).item<double>() / 255;
}

}  // namespace bracket
