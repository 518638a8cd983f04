#pragma once

#include "core/results/results.hpp"

namespace bracket {

/// What `bracket run` prints: the summary, then the means over seeds and the oracles, where there are any.
std::string text_report(const Results& results);

}  // namespace bracket
