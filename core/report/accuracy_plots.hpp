#pragma once

#include "core/report/latency.hpp"

// Each gives a standalone SVG of entries that share their conditions, or nothing if there is nothing to draw.
namespace bracket {

std::string accuracy_plot(const Entries& entries);

/// Each entry less the first.
std::string difference_plot(const Entries& entries);

/// The entries must also be timed alike.
std::string latency_plot(const Entries& entries, const Latency& latency);

}  // namespace bracket
