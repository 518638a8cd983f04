#pragma once

#include "core/report/study.hpp"
#include "core/report/table.hpp"

// docs/report.md says what each column means.
namespace bracket {

/// A table whose rows each belong to an entry: its method and swept values, the row's own cells, and what was measured.
Table tabulate(const Entries& entries, const std::vector<Table::Column>& columns,
               const std::function<std::vector<Table::Row>(const Entry&)>& rows_of);

/// A number if the value reads as one, and blank if the key does not bear on the entry.
Table::Cell swept_cell(const Entry& entry, const std::string& key);

/// "75.0 [62.8, 84.2]".
std::string with_interval(const Score& score);

Table summary_table(const Study& study);
/// Has no rows unless seeds were swept.
Table seeds_table(const Study& study);
Table lights_table(const Study& study);
Table pairs_table(const Study& study);
Table oracles_table(const Study& study);
Table exposures_table(const Study& study);

/// Up to this many runs under the same conditions are all paired with each other.
inline constexpr std::size_t most_fully_paired = 24;

/// A sentence that gives the exposure to set on a fixed camera, and what to expect of it.
std::string recommendation(const Survey& survey);

}  // namespace bracket
