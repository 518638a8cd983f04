#pragma once

#include <cstddef>

namespace bracket {

struct Plan;
struct Run;

/// Means over the episodes that were timed.
struct Timing {
    std::size_t episodes = 0;
    double priced_s = 0;  ///< NaN if the method has work that cannot be priced
    double timed_s = 0;
};

/// Plays the first episodes of a stream one at a time, with nothing cached and the frames already taken.
/// The encoder must be idle.
Timing time_episodes(const Plan& plan, const Run& run, std::size_t most_episodes);

}  // namespace bracket
