#pragma once

#include <opencv2/core/mat.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "sensors/base/exposure.hpp"
#include "sensors/io/image.hpp"

namespace bracket {

/// The colour filters of the top left 2 x 2 pixels, row by row.
enum class Mosaic : std::uint8_t { rggb, grbg, gbrg, bggr, mono };

/// In the order of the enumeration.
inline std::vector<std::string> mosaic_names() { return {"rggb", "grbg", "gbrg", "bggr", "mono"}; }

/// 0 for red, 1 for green and 2 for blue. A monochrome sensor counts as all green.
inline int colour_at(Mosaic mosaic, int y, int x) {
    const int phase = static_cast<int>(mosaic);
    return mosaic == Mosaic::mono ? 1 : ((y + (phase / 2)) % 2) + ((x + phase) % 2);
}

/// What a sensor reads out, and what it takes to develop that. DN is a digital number.
struct Raw {
    cv::Mat1w values;
    Mosaic mosaic = Mosaic::rggb;
    double black_dn = 0;
    double white_dn = 0;
    Exposure exposure;
    cv::Matx33d xyz_to_camera;  ///< under D65, as DNG's ColorMatrix; zeros if it is not known
};

/// Whether the name has the extension of a camera's RAW file.
bool is_raw_name(const std::filesystem::path& file);

/// The visible pixels of a Bayer or monochrome RAW file, untouched. Throws InputError, naming the file.
Raw read_raw(const std::filesystem::path& file);
Exposure read_raw_exposure(const std::filesystem::path& file);
/// Developed with the camera's white balance and sRGB's curve, and never brightened.
Image read_raw_picture(const std::filesystem::path& file);

/// `neutral` is the camera's response to white, which sets the white balance.
void write_dng(const std::filesystem::path& file, const Raw& raw, const cv::Vec3d& neutral,
               const std::string& camera_name);

}  // namespace bracket
