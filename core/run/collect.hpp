#pragma once

#include "core/results/results.hpp"
#include "core/run/stream.hpp"

namespace bracket {

class Prices;
class Scenario;
struct Labels;

/// A run's attributes, classes and exposures, with no episodes.
RunResults describe_run(const Scenario& scenario, const Plan& plan, const Run& run, const Labels& labels);

/// Adds a shard's finished episodes to that: it joins their pieces, prices their work, and adds the labels.
void collect_episodes(RunResults& results, const Plan& plan, const Run& run, const Labels& labels,
                      const std::filesystem::path& out, const Shard& shard);

/// What an episode takes a method: its own time, and the price of its requests to the encoder.
double compute_seconds(const Outcome& outcome, Prices& prices);

}  // namespace bracket
