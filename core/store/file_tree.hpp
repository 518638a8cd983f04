#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/store/hash.hpp"

namespace bracket {

/// Whether a file or folder of this name is hidden, or one that operating systems leave about.
bool is_stray(std::string_view name);

/// The files below a folder, a zip, or a folder inside a zip, such as "data.zip/val". Names are relative, with "/".
/// Stray files are not part of it. Any thread may use it.
/// Every error is an InputError that names the path.
class FileTree {
public:
    explicit FileTree(std::filesystem::path root);
    static bool exists(const std::filesystem::path& root);

    [[nodiscard]] FileTree below(const std::string& folder) const;
    [[nodiscard]] const std::filesystem::path& root() const { return root_; }
    [[nodiscard]] bool is_zipped() const { return zip_ != nullptr; }

    /// The folders directly in it, sorted.
    [[nodiscard]] std::vector<std::string> folders() const;
    /// The files at any depth, sorted.
    [[nodiscard]] std::vector<std::string> files() const;
    [[nodiscard]] bool has_file(const std::string& name) const;
    [[nodiscard]] std::string read(const std::string& name) const;

    /// Of each file's content. The cache remembers them for as long as a file's size, times and inode stay the same.
    [[nodiscard]] std::vector<Hash> hashes(const std::vector<std::string>& names) const;

private:
    class Zip;

    std::filesystem::path root_;
    std::shared_ptr<Zip> zip_;
    std::string prefix_;  // Of the names in the zip.
};

}  // namespace bracket
