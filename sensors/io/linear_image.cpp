#include "sensors/io/linear_image.hpp"

#include <opencv2/core.hpp>

#include <algorithm>
#include <array>
#include <format>
#include <fstream>
#include <sstream>

#include "sensors/base/error.hpp"
#include "sensors/io/colour.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/image.hpp"
#include "sensors/io/raw.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

constexpr std::array depth_extensions{".exr", ".pfm", ".tif", ".tiff"};

/// Radiance's unit is the watt, at 179 lumens each. Every EXPOSURE line of the header has multiplied the values.
double radiance_white_cd_m2(const std::string& bytes) {
    double white_cd_m2 = 179;
    std::istringstream header(bytes.substr(0, bytes.find("\n\n")));
    for (std::string line; std::getline(header, line);) {
        if (line.starts_with("EXPOSURE=")) white_cd_m2 /= std::strtod(line.substr(line.find('=') + 1).c_str(), nullptr);
    }
    return white_cd_m2;
}

template <typename Code>
cv::Mat3f undo_srgb(const cv::Mat& codes) {
    std::vector<float> light(std::numeric_limits<Code>::max() + 1);
    for (std::size_t code = 0; code < light.size(); ++code) {
        light[code] = static_cast<float>(srgb_to_linear(static_cast<double>(code) / std::numeric_limits<Code>::max()));
    }
    cv::Mat3f linear(codes.size());
    std::transform(codes.ptr<Code>(), codes.ptr<Code>() + (3 * codes.total()), linear.ptr<float>(),
                   [&](Code code) { return light[code]; });
    return linear;
}

LinearImage read_with_opencv(const fs::path& file, TiffEncoding tiff) {
    const auto rgb = read_rgb(file);
    std::string bytes(1U << 16U, '\0');  // Enough for any header.
    std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    if (rgb.depth() == CV_8U) return {.rgb = undo_srgb<std::uint8_t>(rgb)};
    if (rgb.depth() == CV_32F) {
        return {.rgb = rgb,
                .white_cd_m2 = bytes.starts_with("#?") ? std::optional(radiance_white_cd_m2(bytes)) : std::nullopt};
    }
    if (rgb.depth() != CV_16U) throw std::runtime_error("its type of pixel is not supported");
    const bool is_tiff = bytes.starts_with("II") || bytes.starts_with("MM");
    if (!is_tiff || tiff == TiffEncoding::srgb) return {.rgb = undo_srgb<std::uint16_t>(rgb)};
    if (tiff == TiffEncoding::unknown) {
        throw std::runtime_error(
            "a 16-bit TIFF may be linear or sRGB; set rig.subject.sixteen_bit_tiff to \"linear\" or \"srgb\"");
    }
    LinearImage image;
    rgb.convertTo(image.rgb, CV_32F, 1.0 / 65535);
    return image;
}

void check_light(const LinearImage& image) {
    if (image.rgb.empty()) throw std::runtime_error("it has no R, G, B or Y channel");
    if (image.white_cd_m2 && (*image.white_cd_m2 <= 0 || !std::isfinite(*image.white_cd_m2))) {
        throw std::runtime_error(std::format("it gives its white a luminance of {}", *image.white_cd_m2));
    }
    // Lossy compression and colours outside sRGB leave small negative values, which a sensor sees as no light.
    const auto least = static_cast<float>(-0.01 * std::abs(luminance(cv::mean(image.rgb))));
    const cv::Vec3f weights = cv::Vec3d(luminance_weights().val);
    for (int y = 0; y < image.rgb.rows; ++y) {
        for (int x = 0; x < image.rgb.cols; ++x) {
            const float light = image.rgb(y, x).dot(weights);
            if (!std::isfinite(light))
                throw std::runtime_error(std::format("the pixel ({}, {}) is NaN or infinite", x, y));
            if (light < least)
                throw std::runtime_error(
                    std::format("the pixel ({}, {}) has the negative luminance {:.3g}", x, y, light));
        }
    }
}

void check_depth(const cv::Mat1f& depth_m) {
    if (cv::countNonZero(depth_m >= 1e-3) != static_cast<int>(depth_m.total()))
        throw std::runtime_error("its depths must all be at least 0.001 metres");
}

cv::Mat1f read_depth(const fs::path& file) {
    cv::Mat values;
    if (extension_of(file) == ".exr") {
        const auto image = read_exr(file);
        values = image.depth_m.empty() ? cv::Mat(image.rgb) : cv::Mat(image.depth_m);
    } else {
        values = read_rgb(file);
    }
    if (values.empty() || values.depth() != CV_32F) throw std::runtime_error("a depth map holds floating-point metres");
    cv::Mat1f depth_m;
    cv::extractChannel(values, depth_m, 0);
    check_depth(depth_m);
    return depth_m;
}

template <typename Read>
auto naming(const fs::path& file, Read read) {
    try {
        return read();
    } catch (const cv::Exception&) {
        throw InputError(std::format("{} is damaged or is not an image", file.string()));
    } catch (const InputError&) {
        throw;
    } catch (const std::exception& error) {
        throw InputError(std::format("cannot use {}: {}", file.string(), error.what()));
    }
}

}  // namespace

void check_image_size(std::int64_t width, std::int64_t height) {
    constexpr double limit_px = 200e6;
    if (width < 1 || height < 1 || static_cast<double>(width) * static_cast<double>(height) > limit_px) {
        throw std::runtime_error(std::format("it has {} x {} pixels, and the limit is 200 megapixels", width, height));
    }
}

bool is_hdr_file(const fs::path& file) {
    const auto extension = extension_of(file);
    return extension == ".exr" || extension == ".hdr" || extension == ".pfm" || is_raw_name(file) ||
           is_float_tiff(file);
}

bool is_depth_name(const fs::path& file) {
    if (extension_of(file.stem()) != ".depth" || !(is_image_name(file) || is_hdr_file(file))) return false;
    if (file.stem().extension() == ".depth" && std::ranges::count(depth_extensions, file.extension().string()) > 0)
        return true;
    throw InputError(file.string() +
                     " looks like a depth map; that must be NAME.depth.exr, .pfm or .tiff, in floating-point metres");
}

std::optional<fs::path> find_depth_map(const fs::path& scene) {
    for (const std::string extension : depth_extensions) {
        auto file = fs::path(scene).replace_extension(".depth" + extension);
        if (fs::exists(file)) return file;
    }
    return std::nullopt;
}

LinearImage read_linear_image(const fs::path& file, TiffEncoding tiff) {
    auto image = naming(file, [&] {
        LinearImage read;
        if (extension_of(file) == ".exr") {
            read = read_exr(file);
        } else {
            read = is_raw_name(file) ? develop_raw(file) : read_with_opencv(file, tiff);
        }
        check_light(read);
        if (!read.depth_m.empty()) check_depth(read.depth_m);
        return read;
    });
    if (const auto depth = find_depth_map(file)) image.depth_m = naming(*depth, [&] { return read_depth(*depth); });
    return image;
}

}  // namespace bracket
