#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/store/hash.hpp"

namespace bracket {

struct Photo {
    std::string id;  ///< its path below the dataset's folder, which stays the same wherever the folder is
    std::filesystem::path file;
    Hash content;  ///< set by `hash_photos`, from the file and its depth map
};

/// Every photograph below a folder, by id. Hidden files and those that operating systems leave are passed over.
/// Throws InputError if there is none, or if there is a picture that cannot be used.
std::vector<Photo> list_photos(const std::filesystem::path& folder, bool with_hdr = false);

/// Whether the first picture below a folder, by name, is an HDR or RAW file. It looks no further, so it is quick.
bool starts_with_hdr(const std::filesystem::path& folder);

void hash_photos(std::vector<Photo>& photos);

}  // namespace bracket
