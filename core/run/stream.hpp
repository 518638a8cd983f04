#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/run/journal.hpp"
#include "core/store/hash.hpp"

namespace bracket {

struct Plan;
struct Run;

/// One of several processes that share a run's episodes.
struct Shard {
    int index = 0;
    int count = 1;
};

/// One light and repeat, with the scenes shuffled by the seed. In class order, or with one photograph under two
/// lights, a method that remembers could learn the answers from the order alone.
struct Stream {
    std::string light;
    int repeat = 0;
    std::vector<std::size_t> scenes;
    bool is_whole = true;  ///< or else it has only one shard's scenes
    Hash name;             ///< of its data, and of the shard, so that no two processes write one journal

    [[nodiscard]] bool is_part_of(const Run& run) const;
    [[nodiscard]] Journal journal(const Run& run, const std::filesystem::path& out) const;
};

/// As many as the method with the most repeats needs. A shard gets every Nth episode of each, unless it asks for them
/// whole; either way, the streams are in the same order.
std::vector<Stream> streams_of(const Plan& plan, const Shard& shard = {}, bool whole = false);

}  // namespace bracket
