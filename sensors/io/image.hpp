#pragma once

#include <opencv2/core/mat.hpp>

#include <filesystem>

namespace bracket {

/// An 8-bit sRGB picture, with its channels in the order red, green, blue.
using Image = cv::Mat3b;

/// Reads a photograph, whatever its extension claims, and turns it upright by its EXIF orientation.
/// Throws InputError, naming the file, if it is damaged.
Image read_image(const std::filesystem::path& path);

/// Writes .png, .jpg or .tiff, by the extension.
void write_image(const std::filesystem::path& path, const Image& image);

/// Whether the name has the extension of a photograph, in either case.
bool is_image_name(const std::filesystem::path& path);

}  // namespace bracket
