#pragma once

#include <limits>

#include "core/run/stream.hpp"

namespace bracket {

/// Why each failed run failed.
using Failures = std::map<const Run*, std::string>;

/// Plays the shard's episodes that `out` does not have yet, and saves the outcomes there as they finish.
/// A fault inside a plugin's call ends only its own run, unless it is the camera's. Any other is thrown, once the
/// finished work is saved.
///
/// A method that asks for its state needs all earlier episodes. A shard first takes it that far in its own episodes,
/// which fills the cache for the others, and then plays the whole stream for itself.
Failures run_episodes(const Plan& plan, const std::filesystem::path& out, const Shard& shard = {},
                      std::size_t most_episodes = std::numeric_limits<std::size_t>::max());

/// Whether a shard's outcomes are to be taken from the whole stream.
bool needs_whole_stream(const std::vector<Outcome>& outcomes);

}  // namespace bracket
