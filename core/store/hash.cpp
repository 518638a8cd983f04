#include "core/store/hash.hpp"

#include <xxhash.h>

#include <format>

#include "core/store/mapped_file.hpp"

namespace bracket {

std::string Hash::hex() const { return std::format("{:016x}{:016x}", high, low); }

Hash hash_bytes(std::string_view bytes) {
    const auto digest = XXH3_128bits(bytes.data(), bytes.size());
    return {.high = digest.high64, .low = digest.low64};
}

Hash hash_file(const std::filesystem::path& file) { return hash_bytes(MappedFile(file).bytes()); }

}  // namespace bracket
