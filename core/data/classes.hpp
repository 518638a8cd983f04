#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace bracket {

struct Class {
    std::string id;    ///< a WordNet id, or the name as the user wrote it
    std::string name;  ///< as it goes into a prompt
};
using Classes = std::vector<Class>;

bool is_wordnet_id(const std::string& name);

/// All 1,000 in index order, or the 200 of ImageNet-ES.
const Classes& imagenet_classes(bool only_imagenet_es = false);

/// A class for each name: ImageNet's for a WordNet id, and otherwise the words of the name.
Classes classes_named(const std::vector<std::string>& names);

/// The same from a file with a name on each line.
Classes read_classes(const std::filesystem::path& file);

/// The index of the class that each folder stands for: by id, by name, or for ImageNet's classes by ImageNet index.
/// Throws InputError if a folder matches no class, or several.
std::vector<int> classes_of_folders(const Classes& classes, const std::vector<std::string>& folders);

/// The row of a classifier's head for each class. Throws InputError if a class matches no label, or several.
std::vector<std::int64_t> head_rows(const Classes& classes, const std::vector<std::string>& labels);

}  // namespace bracket
