#pragma once

#include "core/results/score.hpp"

// What a survey of every exposure says, given the labels. Exposures are numbered from 1.
namespace bracket {

/// Over one survey, or those of several seeds. An episode in which the camera lacks a fixed exposure counts as wrong.
struct Oracles {
    struct Fixed {
        Score overall;
        std::map<std::string_view, Score> by_light;
        std::int64_t lacking = 0;  ///< episodes in which the camera lacks it
    };
    std::vector<Fixed> exposures;
    int best = 0;      ///< the most accurate exposure; of equals, the lowest
    Marks best_fixed;  ///< Oracle-F
    /// Each scene under the exposure that is best on other scenes. Empty if there is only one scene.
    Marks cross_validated;
    Marks best_per_scene;     ///< Oracle-S: an episode is right if any exposure gets it right
    Marks mean_of_exposures;  ///< what a random choice expects
};

/// Throws InputError if the first run is not a survey.
Oracles consult_oracles(std::span<const RunResults* const> surveys);

}  // namespace bracket
