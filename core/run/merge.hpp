#pragma once

#include <filesystem>

#include "core/results/results.hpp"

namespace bracket {

class Prices;
struct Labels;
struct Plan;
struct Run;

/// Joins a finished run's pieces, prices its work, and adds the labels. The rows are sorted by scene, light and repeat.
RunResults merge_run(const Plan& plan, const Run& run, const Labels& labels, const Prices& prices,
                     const std::filesystem::path& out);

}  // namespace bracket
