#include "sensors/io/image.hpp"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <format>
#include <set>

#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"

namespace bracket {

cv::Mat decode_rgb(std::string_view bytes, int flags) {
    // From memory a truncated JPEG fails to decode. From a file, OpenCV would fill the rest with grey.
    auto pixels = cv::imdecode(
        cv::_InputArray(reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())), flags);
    if (pixels.depth() == CV_64F) pixels.convertTo(pixels, CV_32F);
    cv::Mat rgb;
    cv::cvtColor(pixels, rgb, pixels.channels() == 1 ? cv::COLOR_GRAY2RGB : cv::COLOR_BGR2RGB);
    return rgb;
}

Image read_image(const std::filesystem::path& path) {
    try {
        auto rgb = decode_rgb(read_file(path, image_file_limit_bytes), cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR);
        if (rgb.depth() == CV_16U) rgb.convertTo(rgb, CV_8U, 255.0 / 65535);
        if (rgb.depth() != CV_8U)
            throw InputError(
                std::format("{} holds linear light, which takes a simulated camera to see", path.string()));
        return rgb;
    } catch (const cv::Exception&) {
        throw InputError(std::format("{} is damaged or is not an image", path.string()));
    }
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
