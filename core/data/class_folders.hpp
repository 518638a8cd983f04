#pragma once

#include "core/data/listing.hpp"

namespace bracket {

/// The files that a manifest lists, or without one CLASS/FILE, at any depth in the class. A tree that has train/ and
/// the like gives its `split`. ImageNet and its variants are known by their size.
Listing list_class_folders(const FileTree& tree, const std::filesystem::path& manifest, const std::string& split,
                           bool for_simulation);

}  // namespace bracket
