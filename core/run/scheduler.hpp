#pragma once

#include <filesystem>
#include <limits>
#include <map>
#include <string>

namespace bracket {

struct Plan;
struct Run;

/// Why each failed run failed.
using Failures = std::map<const Run*, std::string>;

/// Plays the episodes that `out` does not have yet, and saves the outcomes there as they finish.
/// A plugin's fault ends only its own run. Any other fault is thrown, once the finished work is saved.
Failures run_episodes(const Plan& plan, const std::filesystem::path& out,
                      std::size_t most_episodes = std::numeric_limits<std::size_t>::max());

}  // namespace bracket
