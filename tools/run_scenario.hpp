#pragma once

#include "core/results/results.hpp"

namespace bracket {

class Scenario;

struct ScenarioOutcome {
    std::vector<RunResults> runs;
    std::vector<std::string> failed;  ///< the methods that have no results
};

/// Runs or resumes a scenario in `out`, and writes results.h5 there.
ScenarioOutcome run_scenario(const Scenario& scenario, const std::string& device, const std::filesystem::path& out);

}  // namespace bracket
