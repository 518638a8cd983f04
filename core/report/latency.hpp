#pragma once

#include "core/report/study.hpp"
#include "core/report/table.hpp"

namespace bracket {

/// One way to count an episode's time, which is NaN if any part of it is unknown.
struct Latency {
    std::string_view column;
    std::string_view meaning;
    double (*seconds)(const Entry&);
};

inline constexpr std::array<Latency, 4> all_latencies{{
    {"latency", "capture + compute", [](const Entry& entry) { return entry.capture_s + entry.compute_s; }},
    {"capture", "capture alone", [](const Entry& entry) { return entry.capture_s; }},
    {"compute", "compute alone", [](const Entry& entry) { return entry.compute_s; }},
    {"with_overhead", "capture + compute + overhead",
     [](const Entry& entry) { return entry.capture_s + entry.compute_s + entry.overhead_s; }},
}};

/// Groups whose times can be compared: the same conditions, device, precision and number of threads.
std::vector<Entries> timed_alike(const Entries& entries);

/// Those that no other entry beats in time or accuracy while matching in the other, fastest first.
/// An entry of unknown time is neither on the front nor able to push another off it.
Entries pareto_front(const Entries& entries, const Latency& latency);

Table latency_table(const Study& study);

}  // namespace bracket
