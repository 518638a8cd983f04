#pragma once

#include "core/results/results.hpp"

namespace bracket {

/// Top-1 accuracy with its 95% interval, in percent.
struct Score {
    std::size_t scenes = 0;
    double accuracy = 0;
    double ci_low = 0;
    double ci_high = 0;
};

/// The scene is the unit, since its lights and repeats are not independent. The interval is Wilson's, at the sample
/// size that gives the variance seen between scenes. With one episode a scene, that is the number of scenes.
Score score(const RunResults& run);

}  // namespace bracket
