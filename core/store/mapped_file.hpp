#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace bracket {

/// A file's bytes, without a copy. Throws InputError if the file cannot be read.
class MappedFile {
public:
    explicit MappedFile(const std::filesystem::path& file);
    [[nodiscard]] std::string_view bytes() const { return bytes_; }

private:
    std::shared_ptr<const void> mapping_;
    std::string_view bytes_;
};

}  // namespace bracket
