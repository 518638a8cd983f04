#pragma once

#include <span>

#include "core/results/results.hpp"

namespace bracket {

/// What `bracket run` prints: the summary, then the means over seeds and the oracles, where there are any.
std::string text_report(const Results& results);

/// One page that holds all it needs.
std::string html_report(const std::vector<Results>& files);

std::vector<std::string> table_names();

/// One of `table_names()` in one of `table_formats()`. With no name, CSV and JSON hold the summary, and the formats
/// for reading hold what `text_report` does, or the paper's layout if there are several datasets.
/// Throws InputError if the results lack what the table needs.
std::string table_report(std::span<const Results> files, std::string_view name, std::string_view format);

}  // namespace bracket
