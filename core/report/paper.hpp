#pragma once

#include "core/report/study.hpp"
#include "core/report/table.hpp"

namespace bracket {

bool has_several_datasets(const Study& study);

/// The layout of the MVP paper: methods down, then the capture time, and the accuracy on each dataset across.
Table paper_table(const Study& study);

}  // namespace bracket
