#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

struct zip;

namespace bracket {

/// An archive that any thread may read.
class ZipFile {
public:
    struct Member {
        std::string name;  ///< UTF-8
        std::uint64_t index = 0;
        std::uint64_t bytes = 0;
    };

    /// Throws InputError if the file's directory cannot be read.
    explicit ZipFile(const std::filesystem::path& file);

    [[nodiscard]] std::vector<Member> members() const;
    /// Fills a buffer of the member's size. False if the member is encrypted, or does not match its checksum.
    [[nodiscard]] bool read(const Member& member, void* buffer) const;

private:
    std::unique_ptr<zip, void (*)(zip*)> zip_;
    mutable std::mutex mutex_;
};

}  // namespace bracket
