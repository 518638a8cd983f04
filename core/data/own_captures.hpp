#pragma once

#include "core/data/listing.hpp"

// A user's own pictures. With a `manifest`, they are the files that it lists; otherwise, all those in the tree.
namespace bracket {

/// CLASS/SCENE/FILE or CLASS/SCENE/LIGHT/FILE, with the exposures from the manifest or from EXIF.
Listing list_brackets(const FileTree& tree, const std::filesystem::path& manifest);

/// CLASS/FILE, at any depth in the class. ImageNet and its variants are known by their size.
Listing list_class_folders(const FileTree& tree, const std::filesystem::path& manifest, bool for_simulation);

}  // namespace bracket
