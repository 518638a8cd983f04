#pragma once

#include "core/results/results.hpp"

namespace bracket {

/// Where a finished shard leaves its results.
std::filesystem::path shard_file(const std::filesystem::path& out, int index, int count);

/// Joins the shards in `out`, of the number that the newest has. Throws std::runtime_error, naming them, if any are
/// missing or do not belong with the others.
Results merge_shards(const std::filesystem::path& out);

}  // namespace bracket
