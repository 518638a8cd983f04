#pragma once

#include <array>

#include "core/report/oracles.hpp"

// Stored results, scored once and described, for the tables and plots. All of it points into the `Results`.
namespace bracket {

/// What was measured. A caption states those that its rows share, and the others become columns.
struct Fact {
    enum : std::uint8_t { model, classes, captures, lights, precision, device, dataset, subset, threads, seed, file };
    std::string_view name;
    std::string_view key;  ///< the scenario's key that says the same, if any
};
inline constexpr std::array<Fact, 11> all_facts{{{"model", "model.name"},
                                                 {"classes"},
                                                 {"captures"},
                                                 {"lights", "data.lights"},
                                                 {"precision"},
                                                 {"device"},
                                                 {"dataset"},
                                                 {"subset"},
                                                 {"threads"},
                                                 {"seed", "seed"},
                                                 {"file"}}};

/// A run, or the runs that differ only in a swept seed, taken together.
struct Entry {
    std::vector<const RunResults*> runs;
    std::string method;
    std::vector<std::pair<std::string, std::string>> swept;
    std::array<std::string, all_facts.size()> facts;
    std::string conditions;  ///< equal for entries of the same model, data, lights, classes and seeds
    Marks marks;
    Score score;
    // Means over episodes, which are NaN if any episode's value is.
    double capture_s = std::numeric_limits<double>::quiet_NaN();
    double compute_s = capture_s;
    double overhead_s = capture_s;
    double shots = capture_s;
    double views = capture_s;

    /// Null if the key was not swept, or does not bear on this entry.
    [[nodiscard]] const std::string* swept_value(std::string_view key) const;
};
using Entries = std::vector<const Entry*>;

struct Survey {
    Oracles oracles;
    Entry mean_of_exposures;
    Entry best_fixed;
    Entry cross_validated;
    Entry best_per_scene;
};

struct Study {
    std::vector<Entry> runs;
    std::vector<Entry> over_seeds;  ///< like `runs`, if no seed was swept
    std::vector<Survey> surveys;    ///< over seeds
};

Study study_of(std::span<const Results> files);

Entries pointers_to(const std::vector<Entry>& entries);

/// Those of equal key together, in order of first appearance.
std::vector<Entries> group_by(const Entries& entries, const std::function<std::string(const Entry&)>& key);

/// In order of first appearance.
std::vector<std::string> swept_keys_of(const Entries& entries);
std::vector<std::string> values_of(const Entries& entries, std::size_t fact);

/// Whether the entries differ in this fact, and no swept key shows it already.
bool needs_column(const Entries& entries, std::size_t fact);

/// The exposure numbers that an episode kept, each once, without the padding.
std::vector<int> distinct_kept(const RunResults& run, std::size_t row);

}  // namespace bracket
