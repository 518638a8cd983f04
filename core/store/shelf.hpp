#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "core/store/hash.hpp"

namespace bracket {

/// A part of the cache that is read at once, such as all that is known about one episode. For one thread at a time.
class Shelf {
public:
    /// Starts empty, and is never saved.
    Shelf() = default;
    Shelf(std::string_view kind, const Hash& name);

    [[nodiscard]] const std::string* find(const Hash& key) const;
    void put(const Hash& key, std::string value);
    const std::string& find_or_make(const Hash& key, const std::function<std::string()>& make);

    /// Writes what has been put since the last save, as one piece.
    void save();

private:
    void take_in(std::string_view entries);

    std::filesystem::path folder_;
    std::map<Hash, std::string> values_;
    std::string unsaved_;
};

/// While one exists, encodings and source statistics are saved to memory, since a dry run only makes them up.
class DryCache {
public:
    DryCache();
    DryCache(const DryCache&) = delete;
    DryCache& operator=(const DryCache&) = delete;
    ~DryCache();

    std::map<std::filesystem::path, std::string> entries;  ///< by shelf
    std::uint64_t disk_bytes = 0;                          ///< that they would have taken
};

/// The cached value for this key, made and saved if need be.
std::string cached(std::string_view kind, const Hash& key, const std::function<std::string()>& make);

}  // namespace bracket
