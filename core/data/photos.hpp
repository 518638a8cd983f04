#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/store/hash.hpp"

namespace bracket {

struct Photo {
    std::string id;  ///< its path below the dataset's folder, which stays the same wherever the folder is
    std::filesystem::path file;
    Hash content;  ///< set by `hash_photos`
};

/// Every photograph below a folder, by id. Hidden files and those that operating systems leave are passed over.
/// Throws InputError if there is none.
std::vector<Photo> list_photos(const std::filesystem::path& folder);

void hash_photos(std::vector<Photo>& photos);

}  // namespace bracket
