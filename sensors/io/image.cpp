#include "sensors/io/image.hpp"

#include <boost/endian/conversion.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <tiffio.h>

#include <format>
#include <memory>
#include <set>

#include "sensors/base/error.hpp"
#include "sensors/io/colour.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/jpeg.hpp"
#include "sensors/io/linear_image.hpp"

namespace bracket {
namespace {

struct TiffLayout {
    std::uint32_t width_px = 0;
    std::uint32_t height_px = 0;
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
    TIFFGetField(tiff.get(), TIFFTAG_IMAGEWIDTH, &layout.width_px);
    TIFFGetField(tiff.get(), TIFFTAG_IMAGELENGTH, &layout.height_px);
    TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_BITSPERSAMPLE, &layout.bits);
    TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_SAMPLESPERPIXEL, &layout.samples);
    TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_SAMPLEFORMAT, &layout.format);
    TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_PLANARCONFIG, &layout.planes);
    return layout;
}

}  // namespace

bool is_float_tiff(const std::filesystem::path& path) {
    return extension_of(path).starts_with(".tif") && tiff_layout(path).format == SAMPLEFORMAT_IEEEFP;
}

cv::Mat decode_rgb(std::string_view bytes, const std::filesystem::path& path) {
    const bool is_tiff = bytes.starts_with("II") || bytes.starts_with("MM");
    if (is_tiff && !std::filesystem::exists(path))
        throw InputError(std::format("{} is a TIFF, which cannot be read inside a zip; unpack it", path.string()));
    const auto tiff = is_tiff ? tiff_layout(path) : TiffLayout{};
    const bool is_float = tiff.format == SAMPLEFORMAT_IEEEFP;
    // OpenCV would scramble the first kind without a word.
    if ((tiff.bits > 8 && tiff.samples > 1 && tiff.planes == PLANARCONFIG_SEPARATE) || (is_float && tiff.bits < 32)) {
        throw InputError(std::format(
            "{} has separate colour planes or half floats; save it interleaved, in 16-bit integers or 32-bit floats",
            path.string()));
    }
    try {
        if (is_jpeg(bytes)) return decode_jpeg(bytes);
        // A small file can unpack to gigabytes, so ask its header first. PNG has its size at byte 16.
        if (is_tiff) check_image_size(tiff.width_px, tiff.height_px);
        if (bytes.starts_with("\x89PNG") && bytes.size() >= 24) {
            const auto* size = reinterpret_cast<const unsigned char*>(bytes.data()) + 16;
            check_image_size(boost::endian::load_big_u32(size), boost::endian::load_big_u32(size + 4));
        }
        auto pixels = cv::imdecode(
            cv::_InputArray(reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())),
            is_float ? cv::IMREAD_UNCHANGED : cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR);
        if (!pixels.empty()) check_image_size(pixels.cols, pixels.rows);
        if (pixels.depth() == CV_64F) pixels.convertTo(pixels, CV_32F);
        cv::Mat rgb;
        cv::cvtColor(pixels, rgb, pixels.channels() == 1 ? cv::COLOR_GRAY2RGB : cv::COLOR_BGR2RGB);
        return rgb;
    } catch (const cv::Exception&) {
        throw InputError(std::format("{} is damaged or is not an image", path.string()));
    } catch (const std::runtime_error& error) {
        throw InputError(std::format("{} is damaged or is not an image: {}", path.string(), error.what()));
    }
}

cv::Mat read_rgb(const std::filesystem::path& path) { return decode_rgb(read_file(path, picture_limit_bytes), path); }

Image decode_image(std::string_view bytes, const std::filesystem::path& path, const Coding& sixteen_bit) {
    auto rgb = decode_rgb(bytes, path);
    if (rgb.depth() == CV_8U) return rgb;
    if (rgb.depth() != CV_16U)
        throw InputError(std::format("{} holds linear light, which takes a simulated camera to see", path.string()));
    return to_eight_bits(rgb, sixteen_bit);
}

Image to_eight_bits(const cv::Mat3w& values, const Coding& coding) {
    const int white = (1 << coding.bits) - 1;
    std::vector<std::uint8_t> codes(1U << 16U, 255);
    for (int value = 0; value < white; ++value) {
        const double share = static_cast<double>(value) / white;
        codes[value] = cv::saturate_cast<std::uint8_t>(255 * (coding.is_linear ? linear_to_srgb(share) : share));
    }
    Image picture(values.size());
    std::transform(values.ptr<std::uint16_t>(), values.ptr<std::uint16_t>() + (3 * values.total()),
                   picture.ptr<std::uint8_t>(), [&](std::uint16_t value) { return codes[value]; });
    return picture;
}

Image read_image(const std::filesystem::path& path) { return decode_image(read_file(path, picture_limit_bytes), path); }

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
