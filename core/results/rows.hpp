#pragma once

#include "core/results/results.hpp"

namespace bracket {

/// Pads `kept` and the logged columns, and sorts the rows by scene, light and repeat.
void tidy_rows(RunResults& run);

/// Adds the rows of another part of the same run, untidied.
void append_rows(RunResults& run, const RunResults& more);

}  // namespace bracket
