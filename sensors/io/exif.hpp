#pragma once

#include <filesystem>
#include <string_view>

#include "sensors/base/exposure.hpp"

namespace bracket {

/// 1 to 8, from the TIFF structure in a JPEG's EXIF segment. It is 1, upright, if that does not say.
int exif_orientation(std::string_view segment);

/// What a picture or RAW file records of its settings, with NaN for the rest. Use it from one thread at a time.
Exposure read_exposure(const std::filesystem::path& file);

}  // namespace bracket
