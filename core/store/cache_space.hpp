#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Keeps the cache within its limit. Only the folders that Bracket makes there are counted or touched.
namespace bracket {

/// $BRACKET_CACHE_LIMIT, such as "500MB" or "2 TB". The default is 50 GB.
std::uint64_t cache_limit_bytes();

/// "3.5 GB".
std::string format_bytes(double bytes);

struct CachePart {
    std::string name;
    std::string meaning;
    std::uint64_t entries = 0;
    std::uint64_t disk_bytes = 0;
};
std::vector<CachePart> measure_cache();

/// If the cache is over its limit, removes what has gone unused for longest until it is a tenth below.
void trim_cache();
void clear_cache();

/// Processes keep a shared total of what they write, so that the cache is only walked when it may be full.
/// The first adds to it now and then, and the second at once.
void count_cache_write(std::uint64_t disk_bytes);
void settle_cache();

}  // namespace bracket
