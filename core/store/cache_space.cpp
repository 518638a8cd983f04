#include "core/store/cache_space.hpp"

#include <boost/algorithm/string.hpp>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <format>
#include <fstream>
#include <mutex>

#include "core/store/environment.hpp"
#include "core/store/file_lock.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

constexpr std::array units{"B", "kB", "MB", "GB", "TB"};

struct Kind {
    const char* name;
    const char* meaning;
    bool can_be_trimmed;
};
// A run may be reading the scenes, and timing the encoder again would move compute_s.
constexpr std::array kinds{Kind{"episodes", "encodings of views, and thumbnails", true},
                           Kind{"classes", "text features", true},
                           Kind{"sources", "source statistics", true},
                           Kind{"hashes", "hashes of data files", true},
                           Kind{"prices", "timings of the encoder", false},
                           Kind{"batches", "the batch size for a card", false},
                           Kind{"scenes", "generated scenes", false}};

struct Entry {
    std::string folder;
    std::int64_t used_ns = 0;
    std::uint64_t disk_bytes = 0;
};

/// Other processes may be adding and removing files, so errors are passed over.
std::vector<Entry> entries_of(const Kind& kind) {
    constexpr std::size_t hash_digits = 32;
    std::vector<Entry> entries;
    std::error_code gone;
    int entry_depth = -1;
    for (fs::recursive_directory_iterator item(cache_folder() / kind.name, gone); item != end(item);
         item.increment(gone)) {
        struct stat facts{};
        if (::lstat(item->path().c_str(), &facts) != 0) {
            item.disable_recursion_pending();
            continue;
        }
        if (item.depth() <= entry_depth) entry_depth = -1;
        const auto name = item->path().filename().string();
        if (entry_depth < 0 && S_ISDIR(facts.st_mode) && name.size() == hash_digits &&
            boost::all(name, boost::is_xdigit())) {
            entry_depth = item.depth();
            entries.push_back(
                {.folder = item->path(), .used_ns = (facts.st_mtim.tv_sec * 1'000'000'000) + facts.st_mtim.tv_nsec});
        }
        if (entry_depth >= 0) entries.back().disk_bytes += 512 * facts.st_blocks;
    }
    return entries;
}

void remove_entry(const Entry& entry) {
    std::error_code in_use;
    fs::remove_all(entry.folder, in_use);
    if (fs::path(entry.folder).parent_path().filename().native().size() == 2)
        fs::remove(fs::path(entry.folder).parent_path(), in_use);
}

fs::path total_file() { return cache_folder() / "bytes-used"; }

std::atomic<std::uint64_t> uncounted_bytes = 0;

}  // namespace

std::uint64_t cache_limit_bytes() {
    const auto typed = environment("BRACKET_CACHE_LIMIT").value_or("50 GB");
    char* end = nullptr;
    const double amount = std::strtod(typed.c_str(), &end);
    const auto unit = boost::trim_copy(std::string(end));
    for (int power = 0; power < std::ssize(units); ++power) {
        const bool fits = boost::iequals(unit, units.at(power)) || boost::iequals(unit + 'B', units.at(power));
        if (fits && !unit.empty() && end != typed.c_str() && amount >= 0)
            return static_cast<std::uint64_t>(std::min(amount * std::pow(1000, power), 1e18));
    }
    throw InputError(std::format("BRACKET_CACHE_LIMIT must be a size such as 500MB or 20GB, not '{}'", typed));
}

std::string format_bytes(double bytes) {
    const int power = std::clamp(static_cast<int>(std::log10(std::max(bytes, 1.0)) / 3), 0, 4);
    return std::format("{:.{}f} {}", bytes / std::pow(1000, power), power > 0 ? 1 : 0, units.at(power));
}

std::vector<CachePart> measure_cache() {
    std::vector<CachePart> parts;
    for (const auto& kind : kinds) {
        auto& part = parts.emplace_back(kind.name, kind.meaning);
        for (const auto& entry : entries_of(kind)) {
            ++part.entries;
            part.disk_bytes += entry.disk_bytes;
        }
    }
    return parts;
}

void trim_cache() {
    std::vector<Entry> entries;
    std::uint64_t total_bytes = 0;
    for (const auto& kind : kinds) {
        for (auto& entry : entries_of(kind)) {
            total_bytes += entry.disk_bytes;
            if (kind.can_be_trimmed) entries.push_back(std::move(entry));
        }
    }
    const auto limit_bytes = cache_limit_bytes();
    const auto goal_bytes = total_bytes > limit_bytes ? limit_bytes / 10 * 9 : limit_bytes;
    std::ranges::sort(entries, {}, &Entry::used_ns);
    for (auto entry = entries.begin(); entry != entries.end() && total_bytes > goal_bytes; ++entry) {
        remove_entry(*entry);
        total_bytes -= entry->disk_bytes;
    }
    write_file(total_file(), std::to_string(total_bytes));
}

void clear_cache() {
    for (const auto& kind : kinds) std::ranges::for_each(entries_of(kind), remove_entry);
    fs::remove(total_file());
}

void count_cache_write(std::uint64_t disk_bytes) {
    constexpr std::uint64_t most_uncounted_bytes = 64'000'000;
    uncounted_bytes += disk_bytes;
    if (uncounted_bytes > std::min(cache_limit_bytes() / 20, most_uncounted_bytes)) settle_cache();
}

void settle_cache() {
    static std::mutex mutex;
    const std::scoped_lock this_process(mutex);
    const auto written_bytes = uncounted_bytes.exchange(0);
    if (written_bytes == 0 || !fs::exists(cache_folder())) return;
    const FileLock other_processes(cache_folder() / "bytes-used.lock");
    std::uint64_t total_bytes = 0;
    if (std::ifstream(total_file()) >> total_bytes && total_bytes + written_bytes <= cache_limit_bytes()) {
        write_file(total_file(), std::to_string(total_bytes + written_bytes));
    } else {
        trim_cache();
    }
}

}  // namespace bracket
