#pragma once

#include <string>
#include <string_view>

#include "sensors/io/image.hpp"

namespace bracket {

inline bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xFF\xD8\xFF"); }

/// Upright, by its EXIF orientation. Throws std::runtime_error if any of the picture is lost or garbled, where most
/// readers would warn and fill it with grey.
Image decode_jpeg(std::string_view bytes);

std::string encode_jpeg(const Image& picture, int quality);

}  // namespace bracket
