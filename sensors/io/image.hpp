#pragma once

#include <opencv2/core/mat.hpp>

#include <filesystem>
#include <string_view>

namespace bracket {

/// An 8-bit sRGB picture, with its channels in the order red, green, blue.
using Image = cv::Mat3b;

inline constexpr std::size_t picture_limit_bytes = 1U << 30U;

/// Three channels in the depth that the file has. Throws InputError, naming the file, if it is damaged.
cv::Mat read_rgb(const std::filesystem::path& path);
cv::Mat decode_rgb(std::string_view bytes, const std::filesystem::path& path);

/// What the values of a 16-bit file mean.
struct Coding {
    int bits = 16;           ///< how many of the low ones are used
    bool is_linear = false;  ///< if not, they are sRGB
};
Image to_eight_bits(const cv::Mat3w& values, const Coding& coding);

/// Whether the file is a TIFF of floating-point values.
bool is_float_tiff(const std::filesystem::path& path);

/// Reads a photograph, whatever its extension claims, and turns it upright by its EXIF orientation.
/// Throws InputError, naming the file, if it is damaged.
Image read_image(const std::filesystem::path& path);
Image decode_image(std::string_view bytes, const std::filesystem::path& path, const Coding& sixteen_bit = {});

/// Writes .png, .jpg or .tiff, by the extension.
void write_image(const std::filesystem::path& path, const Image& image);

/// Whether the name has the extension of a photograph, in either case.
bool is_image_name(const std::filesystem::path& path);

}  // namespace bracket
