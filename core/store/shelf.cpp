#include "core/store/shelf.hpp"

#include <cstdlib>
#include <cstring>

#include "core/store/pieces.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

/// A shelf's piece is a series of these, each followed by its value.
struct EntryHeader {
    Hash key;
    std::uint64_t size_bytes = 0;
};

}  // namespace

std::optional<std::string> environment(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0') return std::nullopt;
    return value;
}

fs::path user_cache_folder() {
    return environment("XDG_CACHE_HOME").value_or(environment("HOME").value_or(".") + "/.cache");
}

fs::path cache_folder() { return environment("BRACKET_CACHE").value_or(user_cache_folder() / "bracket"); }

Shelf::Shelf(std::string_view kind, const Hash& name)
    : folder_(cache_folder() / kind / name.hex().substr(0, 2) / name.hex()) {
    read_pieces(folder_, [&](std::string_view bytes) {
        for (EntryHeader header; bytes.size() >= sizeof header;) {
            std::memcpy(&header, bytes.data(), sizeof header);
            const auto value = bytes.substr(sizeof header, header.size_bytes);
            values_.emplace(header.key, value);
            bytes.remove_prefix(sizeof header + value.size());
        }
    });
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
    if (!unsaved_.empty()) write_piece(folder_, unsaved_);
    unsaved_.clear();
}

std::string cached(std::string_view kind, const Hash& key, const std::function<std::string()>& make) {
    Shelf shelf(kind, key);
    auto value = shelf.find_or_make(key, make);
    shelf.save();
    return value;
}

}  // namespace bracket
