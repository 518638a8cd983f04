#pragma once

#include "core/results/results.hpp"

namespace bracket {

/// Writes FOLDER/results.h5, if there are any runs. If the file that was there has episodes that the new one lacks, it
/// is kept in FOLDER/earlier/, and its path there is returned.
std::filesystem::path replace_results(const std::filesystem::path& folder, const Results& results);

}  // namespace bracket
