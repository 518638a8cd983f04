#pragma once

#include "core/plan/planner.hpp"
#include "core/results/results.hpp"
#include "core/run/stream.hpp"
#include "tools/command.hpp"

namespace bracket {

/// The options --set, --only and --device, after some others.
std::vector<Option> with_scenario_options(std::vector<Option> options);
/// The file that was named, or else the scenario of that name that ships with Bracket.
std::filesystem::path find_scenario(const std::string& typed);
Request request_of(const Arguments& arguments);

struct SweepOutcome {
    Results results;
    std::vector<std::string> failed;  ///< the runs that have no results
};

/// Runs or resumes a shard of a sweep in `out`, and writes its results there.
SweepOutcome run_sweep(const Sweep& sweep, Planner& planner, const std::filesystem::path& out, const Shard& shard = {});

/// Writes results.h5 and report.html.
void publish(const Results& results, const std::filesystem::path& out);

/// Prints the tables, and a hint if they suggest wrong labels.
void print_report(const Results& results);

}  // namespace bracket
