#pragma once

#include "core/store/file_tree.hpp"

namespace bracket {

struct Photo {
    std::string id;  ///< its path below the dataset's folder, which stays the same wherever the folder is
    std::filesystem::path file;
    Hash content;  ///< set by `hash_photos`, from the file and its depth map
};

/// Which pictures a reader takes, besides ordinary photographs.
enum class Also : std::uint8_t { nothing, raw, raw_and_hdr };

/// The names of the pictures, sorted. Other files are passed over, with a note.
/// Throws InputError if there is none, or if there is a picture that cannot be used.
std::vector<std::string> list_pictures(const FileTree& tree, Also also = Also::nothing, bool may_be_empty = false);

std::vector<Photo> list_photos(const FileTree& tree);
inline std::vector<Photo> list_photos(const std::filesystem::path& folder) { return list_photos(FileTree(folder)); }

/// Whether the first picture below a folder, by name, is an HDR or RAW file. It looks no further, so it is quick.
bool starts_with_hdr(const std::filesystem::path& folder);

void hash_photos(const FileTree& tree, std::vector<Photo>& photos);
/// What `hash_photos` would give now for a file that is not in a zip.
Hash hash_photo(const std::filesystem::path& file);

/// A picture is filed under the hash that it had when the run began. Throws InputError if it has another now.
void refuse_changed(const std::filesystem::path& file, const Hash& then, const Hash& now);

}  // namespace bracket
