#pragma once

#include "core/results/results.hpp"

namespace bracket {

/// A row for each run, in aligned columns, under a line that says what was measured.
std::string summary_table(const std::vector<RunResults>& runs);

/// The same rows as CSV, with what was measured in further columns.
std::string summary_csv(const std::vector<RunResults>& runs);

}  // namespace bracket
