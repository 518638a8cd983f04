#pragma once

#include "core/results/score.hpp"

// What a survey of every exposure says, given the labels. Exposures are numbered from 1.
namespace bracket {

// These four make a run of a survey. They throw InputError if it has no such exposure, or none at all.

/// An episode in which the camera lacks the exposure is wrong: its `predicted` is -1.
RunResults fixed_exposure(const RunResults& survey, int number);
/// Oracle-F: the most accurate fixed exposure. A tie goes to the lowest number.
RunResults best_fixed(const RunResults& survey);
/// Oracle-S: an episode is right if any exposure gets it right.
RunResults best_per_scene(const RunResults& survey);
/// What a random choice expects: a row for each episode and each exposure that the camera has there.
RunResults mean_of_exposures(const RunResults& survey);

/// The same four as marks, which take far less room, over one survey or those of several seeds.
struct Oracles {
    struct Fixed {
        Score overall;
        std::map<std::string_view, Score> by_light;
        std::int64_t lacking = 0;  ///< episodes in which the camera lacks it
    };
    std::vector<Fixed> exposures;
    int best = 0;
    Marks best_fixed;
    /// Each scene under the exposure that is best on other scenes. Empty if there is only one scene.
    Marks cross_validated;
    Marks best_per_scene;
    Marks mean_of_exposures;
};

Oracles consult_oracles(std::span<const RunResults* const> surveys);

}  // namespace bracket
