#include "core/results/score.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace bracket {

Score score(const RunResults& run) {
    struct Tally {
        double right = 0;
        double episodes = 0;
    };
    std::map<std::string_view, Tally> by_scene;
    for (std::size_t row = 0; row < run.scene.size(); ++row) {
        auto& tally = by_scene[run.scene[row]];
        tally.right += run.predicted[row] == run.label[row] ? 1 : 0;
        tally.episodes += 1;
    }
    const auto scenes = static_cast<double>(by_scene.size());
    double sum = 0;
    double sum_of_squares = 0;
    for (const auto& [scene, tally] : by_scene) {
        sum += tally.right / tally.episodes;
        sum_of_squares += std::pow(tally.right / tally.episodes, 2);
    }
    const double mean = sum / scenes;
    const double variance = (sum_of_squares / scenes) - (mean * mean);

    // With no spread between scenes, nothing shows that episodes are worth more than scenes.
    const double effective = variance > 1e-12 ? std::clamp(scenes * mean * (1 - mean) / variance, scenes,
                                                           static_cast<double>(run.scene.size()))
                                              : scenes;
    constexpr double z = 1.959963984540054;
    const double weight = z * z / effective;
    const double centre = (mean + (weight / 2)) / (1 + weight);
    const double half_width = std::sqrt(weight * ((mean * (1 - mean)) + (weight / 4))) / (1 + weight);
    return {.scenes = by_scene.size(),
            .accuracy = 100 * mean,
            .ci_low = 100 * std::max(centre - half_width, 0.0),
            .ci_high = 100 * std::min(centre + half_width, 1.0)};
}

}  // namespace bracket
