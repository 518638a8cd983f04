#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/run/journal.hpp"

namespace bracket {

struct Plan;
struct Run;

/// One light and repeat, with the scenes shuffled by the seed. In class order, or with one photograph under two
/// lights, a method that remembers could learn the answers from the order alone.
struct Stream {
    std::string light;
    int repeat = 0;
    std::vector<std::size_t> scenes;

    [[nodiscard]] bool is_part_of(const Run& run) const;
    [[nodiscard]] Journal journal(const Run& run, const std::filesystem::path& out) const;
};

/// As many as the method with the most repeats needs.
std::vector<Stream> streams_of(const Plan& plan);

}  // namespace bracket
