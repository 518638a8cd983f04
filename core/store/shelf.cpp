#include "core/store/shelf.hpp"

#include <cstdlib>
#include <cstring>
#include <utility>

#include "core/store/cache_space.hpp"
#include "core/store/environment.hpp"
#include "core/store/pieces.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

DryCache* dry_cache = nullptr;

/// Whole blocks, and one for its folder.
std::uint64_t space_for_piece(std::uint64_t bytes) {
    constexpr std::uint64_t block_bytes = 4096;
    return ((bytes / block_bytes) + 2) * block_bytes;
}

/// A shelf's piece is a series of these, each followed by its value.
struct EntryHeader {
    Hash key;
    std::uint64_t size_bytes = 0;
};

}  // namespace

Shelf::Shelf(std::string_view kind, const Hash& name)
    : folder_(cache_folder() / kind / name.hex().substr(0, 2) / name.hex()) {
    read_pieces(folder_, [&](std::string_view entries) { take_in(entries); });
    if (dry_cache != nullptr && dry_cache->entries.contains(folder_)) take_in(dry_cache->entries.at(folder_));
    std::error_code read_only;
    if (!values_.empty())
        fs::last_write_time(folder_, fs::file_time_type::clock::now(), read_only);  // For `trim_cache`.
}

void Shelf::take_in(std::string_view entries) {
    for (EntryHeader header; entries.size() >= sizeof header;) {
        std::memcpy(&header, entries.data(), sizeof header);
        const auto value = entries.substr(sizeof header, header.size_bytes);
        values_.emplace(header.key, value);
        entries.remove_prefix(sizeof header + value.size());
    }
}

const std::string* Shelf::find(const Hash& key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? nullptr : &found->second;
}

void Shelf::put(const Hash& key, std::string value) {
    const EntryHeader header{.key = key, .size_bytes = value.size()};
    unsaved_.append(reinterpret_cast<const char*>(&header), sizeof header).append(value);
    values_.emplace(key, std::move(value));
}

const std::string& Shelf::find_or_make(const Hash& key, const std::function<std::string()>& make) {
    if (!values_.contains(key)) put(key, make());
    return values_.at(key);
}

void Shelf::save() {
    const auto entries = std::exchange(unsaved_, {});
    if (entries.empty() || folder_.empty()) return;
    const auto kind = folder_.parent_path().parent_path().filename();
    if (dry_cache != nullptr && (kind == "episodes" || kind == "sources")) {
        dry_cache->entries[folder_] += entries;
        dry_cache->disk_bytes += space_for_piece(entries.size());
        return;
    }
    try {
        write_piece(folder_, entries);
    } catch (const std::runtime_error&) {
        write_piece(folder_, entries);  // Another process may have trimmed the folder away just then.
    }
    count_cache_write(space_for_piece(entries.size()));
}

DryCache::DryCache() { dry_cache = this; }
DryCache::~DryCache() { dry_cache = nullptr; }

std::string cached(std::string_view kind, const Hash& key, const std::function<std::string()>& make) {
    Shelf shelf(kind, key);
    auto value = shelf.find_or_make(key, make);
    shelf.save();
    return value;
}

}  // namespace bracket
