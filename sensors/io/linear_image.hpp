#pragma once

#include <opencv2/core/mat.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>

namespace bracket {

/// A picture in linear light, with sRGB's primaries.
struct LinearImage {
    cv::Mat3f rgb;
    std::optional<double> white_cd_m2;  ///< the luminance of the value 1, if the file says
    cv::Mat1f depth_m;                  ///< the distance of each pixel, or empty
};

/// A TIFF of 16-bit integers does not say which of these it holds.
enum class TiffEncoding : std::uint8_t { unknown, linear, srgb };

/// Reads OpenEXR, Radiance HDR, PFM, TIFF, camera RAW or an ordinary photograph, with its depth map if it has one.
/// Throws InputError, naming the file, if it is damaged, too large, or has NaN, infinite or negative light.
LinearImage read_linear_image(const std::filesystem::path& file, TiffEncoding tiff = TiffEncoding::unknown);

/// Whether this is an HDR or RAW file, which only a camera can turn into a picture.
bool is_hdr_file(const std::filesystem::path& file);

/// NAME.depth.exr, .pfm or .tiff holds the depths in metres for the scene NAME.
/// Throws InputError for a depth map of another kind, which must not be taken for a scene.
bool is_depth_name(const std::filesystem::path& file);
std::optional<std::filesystem::path> find_depth_map(const std::filesystem::path& scene);

void write_exr(const std::filesystem::path& file, const LinearImage& image);

// The readers of single formats, which throw whatever their library does.
LinearImage read_exr(const std::filesystem::path& file);
LinearImage develop_raw(const std::filesystem::path& file);

/// Throws unless a picture of this size is within the limit of 200 megapixels.
void check_image_size(std::int64_t width, std::int64_t height);

}  // namespace bracket
