#pragma once

#include "core/data/listing.hpp"

namespace bracket {

/// The files that a manifest lists, or without one CLASS/SCENE/FILE and CLASS/SCENE/LIGHT/FILE. The exposures come
/// from the manifest or from EXIF.
Listing list_brackets(const FileTree& tree, const std::filesystem::path& manifest);

}  // namespace bracket
