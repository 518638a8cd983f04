#pragma once

#include <opencv2/core/mat.hpp>

#include <filesystem>
#include <string_view>

namespace bracket {

/// An 8-bit sRGB picture, with its channels in the order red, green, blue.
using Image = cv::Mat3b;

/// Decodes a file's bytes into three channels, with OpenCV's `IMREAD` flags. Throws cv::Exception if they are damaged.
cv::Mat decode_rgb(std::string_view bytes, int flags);

/// The same from a file, in the depth that it has. Throws InputError, naming the file.
cv::Mat read_rgb(const std::filesystem::path& path);

/// Whether the file is a TIFF of floating-point values.
bool is_float_tiff(const std::filesystem::path& path);

/// Reads a photograph, whatever its extension claims, and turns it upright by its EXIF orientation.
/// Throws InputError, naming the file, if it is damaged.
Image read_image(const std::filesystem::path& path);

/// Writes .png, .jpg or .tiff, by the extension.
void write_image(const std::filesystem::path& path, const Image& image);

/// Whether the name has the extension of a photograph, in either case.
bool is_image_name(const std::filesystem::path& path);

}  // namespace bracket
