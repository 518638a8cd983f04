#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>

namespace bracket {

/// 128 bits of XXH3, which name a piece of content.
struct Hash {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    [[nodiscard]] std::string hex() const;
    auto operator<=>(const Hash&) const = default;
};

Hash hash_bytes(std::string_view bytes);
Hash hash_file(const std::filesystem::path& file);

/// Of a file, or of the names and content of all the files below a folder. A path that is not there gives zeros.
Hash hash_tree(const std::filesystem::path& path);

/// Texts and lists carry their lengths, so that no two sequences of parts give the same bytes.
template <typename Part>
void append_for_hash(std::string& bytes, const Part& part) {
    if constexpr (std::is_convertible_v<Part, std::string_view>) {
        append_for_hash(bytes, std::string_view(part).size());
        bytes += std::string_view(part);
    } else if constexpr (std::ranges::range<Part>) {
        append_for_hash(bytes, std::ranges::size(part));
        for (const auto& item : part) append_for_hash(bytes, item);
    } else {
        static_assert(std::is_arithmetic_v<Part> || std::is_enum_v<Part> || std::is_same_v<Part, Hash>);
        bytes.append(reinterpret_cast<const char*>(&part), sizeof part);
    }
}

/// The hash of any numbers, texts, hashes and lists of them.
template <typename... Parts>
Hash hash_of(const Parts&... parts) {
    std::string bytes;
    (append_for_hash(bytes, parts), ...);
    return hash_bytes(bytes);
}

}  // namespace bracket
