#include "sensors/io/image.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <format>
#include <set>

#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"

namespace bracket {

Image read_image(const std::filesystem::path& path) {
    constexpr std::size_t limit_bytes = 1U << 30U;
    auto bytes = read_file(path, limit_bytes);
    Image image;
    try {
        // From memory a truncated JPEG fails to decode. From a file, OpenCV would fill the rest with grey.
        const cv::Mat encoded(1, static_cast<int>(bytes.size()), CV_8U, bytes.data());
        cv::cvtColor(cv::imdecode(encoded, cv::IMREAD_COLOR), image, cv::COLOR_BGR2RGB);
    } catch (const cv::Exception&) {
        throw InputError(std::format("{} is damaged or is not an image", path.string()));
    }
    return image;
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
    static const std::set<std::string> extensions{".bmp", ".jfif", ".jpeg", ".jpg",  ".pgm",
                                                  ".png", ".ppm",  ".tif",  ".tiff", ".webp"};
    return extensions.contains(boost::to_lower_copy(path.extension().string()));
}

}  // namespace bracket
