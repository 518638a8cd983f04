#include "core/store/hash.hpp"

#include <xxhash.h>

#include <format>
#include <set>

#include "core/store/mapped_file.hpp"

namespace bracket {

std::string Hash::hex() const { return std::format("{:016x}{:016x}", high, low); }

Hash hash_bytes(std::string_view bytes) {
    const auto digest = XXH3_128bits(bytes.data(), bytes.size());
    return {.high = digest.high64, .low = digest.low64};
}

Hash hash_file(const std::filesystem::path& file) { return hash_bytes(MappedFile(file).bytes()); }

Hash hash_tree(const std::filesystem::path& path) {
    namespace fs = std::filesystem;
    if (!fs::is_directory(path)) return fs::exists(path) ? hash_file(path) : Hash{};
    const std::set<fs::path> entries(
        fs::recursive_directory_iterator(path, fs::directory_options::follow_directory_symlink), {});
    Hash hash = hash_of("folder");
    for (const auto& entry : entries) {
        if (fs::is_regular_file(entry)) hash = hash_of(hash, entry.lexically_relative(path).string(), hash_file(entry));
    }
    return hash;
}

}  // namespace bracket
