#include "sensors/io/image.hpp"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <tiffio.h>

#include <format>
#include <memory>
#include <set>

#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace {

struct TiffLayout {
    std::uint16_t bits = 0;
    std::uint16_t samples = 0;
    std::uint16_t format = 0;
    std::uint16_t planes = 0;
};

/// All zeros if the file cannot be opened as a TIFF.
TiffLayout tiff_layout(const std::filesystem::path& path) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    const auto silently = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), silently, nullptr);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), silently, nullptr);
    const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(TIFFOpenExt(path.c_str(), "r", options.get()), TIFFClose);
    TiffLayout layout;
    if (!tiff) return layout;
    TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_BITSPERSAMPLE, &layout.bits);
    TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_SAMPLESPERPIXEL, &layout.samples);
    TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_SAMPLEFORMAT, &layout.format);
    TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_PLANARCONFIG, &layout.planes);
    return layout;
}

}  // namespace

cv::Mat decode_rgb(std::string_view bytes, int flags) {
    // From memory a truncated JPEG fails to decode. From a file, OpenCV would fill the rest with grey.
    auto pixels = cv::imdecode(
        cv::_InputArray(reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())), flags);
    if (pixels.depth() == CV_64F) pixels.convertTo(pixels, CV_32F);
    cv::Mat rgb;
    cv::cvtColor(pixels, rgb, pixels.channels() == 1 ? cv::COLOR_GRAY2RGB : cv::COLOR_BGR2RGB);
    return rgb;
}

bool is_float_tiff(const std::filesystem::path& path) {
    return extension_of(path).starts_with(".tif") && tiff_layout(path).format == SAMPLEFORMAT_IEEEFP;
}

cv::Mat read_rgb(const std::filesystem::path& path) {
    constexpr std::size_t limit_bytes = 1U << 30U;
    const auto bytes = read_file(path, limit_bytes);
    const auto tiff = bytes.starts_with("II") || bytes.starts_with("MM") ? tiff_layout(path) : TiffLayout{};
    const bool is_float = tiff.format == SAMPLEFORMAT_IEEEFP;
    // OpenCV would scramble the first kind without a word.
    if ((tiff.bits > 8 && tiff.samples > 1 && tiff.planes == PLANARCONFIG_SEPARATE) || (is_float && tiff.bits < 32)) {
        throw InputError(std::format(
            "{} has separate colour planes or half floats; save it interleaved, in 16-bit integers or 32-bit floats",
            path.string()));
    }
    try {
        return decode_rgb(bytes, is_float ? cv::IMREAD_UNCHANGED : cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR);
    } catch (const cv::Exception&) {
        throw InputError(std::format("{} is damaged or is not an image", path.string()));
    }
}

Image read_image(const std::filesystem::path& path) {
    auto rgb = read_rgb(path);
    if (rgb.depth() == CV_16U) rgb.convertTo(rgb, CV_8U, 255.0 / 65535);
    if (rgb.depth() != CV_8U)
        throw InputError(std::format("{} holds linear light, which takes a simulated camera to see", path.string()));
    return rgb;
}

void write_image(const std::filesystem::path& path, const Image& image) {
    if (!is_image_name(path))
        throw InputError(std::format("{}: the name must end in .png, .jpg or .tiff", path.string()));
    Image bgr;
    cv::cvtColor(image, bgr, cv::COLOR_RGB2BGR);
    std::vector<unsigned char> bytes;
    if (!cv::imencode(path.extension().string(), bgr, bytes))
        throw std::runtime_error("cannot encode " + path.string());
    write_file(path, std::string(bytes.begin(), bytes.end()));
}

bool is_image_name(const std::filesystem::path& path) {
    static const std::set<std::string> extensions{".bmp", ".jfif", ".jpe", ".jpeg", ".jpg",  ".pgm",
                                                  ".png", ".pnm",  ".ppm", ".tif",  ".tiff", ".webp"};
    return extensions.contains(extension_of(path));
}

}  // namespace bracket
