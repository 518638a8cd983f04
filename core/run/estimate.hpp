#pragma once

#include "core/plan/planner.hpp"
#include "core/run/stream.hpp"

namespace bracket {

/// The work that a sweep still has to do.
struct Estimate {
    struct RunLeft {
        std::string name;
        std::size_t episodes = 0;
        std::size_t episodes_left = 0;
        double views = 0;  ///< that no earlier run, and nothing in the cache, has encoded
    };
    std::vector<RunLeft> runs;
    double views = 0;          ///< through the whole tower
    double shallow_views = 0;  ///< through its first blocks only
    double cache_bytes = 0;
    double seconds = 0;
    bool is_sampled = false;  ///< if not, the views were counted in every episode
};

/// Rehearses the episodes that are left, or a few seconds' worth of them, with an encoder that only counts.
/// It writes nothing to `out`, and no encodings to the cache.
Estimate estimate_work(const Sweep& sweep, Planner& planner, const std::filesystem::path& out, const Shard& shard);

}  // namespace bracket
