#pragma once

#include <cstdint>
#include <vector>

#include "sensors/base/random.hpp"

namespace bracket {

/// Which exposures a policy may try in an episode, chosen before any shot (Baek et al., 2025).
struct Budget {
    enum class Rule : std::uint8_t {
        all,
        csa1,  ///< at random
        csa2,  ///< evenly from the cells of a coarser grid
        csa3,  ///< the shortest shutter times
    };
    Rule rule = Rule::all;
    int count = 0;

    /// In the order of `exposures`. Under csa1 and csa3, a larger budget contains a smaller one.
    [[nodiscard]] std::vector<Exposure> choose(const std::vector<Exposure>& exposures, const Random& random) const;
};

}  // namespace bracket
