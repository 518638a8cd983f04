#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "sensors/io/files.hpp"
#include "sensors/io/linear_image.hpp"

namespace bracket {
namespace {

cv::Rect to_rect(const Imath::Box2i& box) {
    check_image_size(std::int64_t{box.max.x} - box.min.x + 1, std::int64_t{box.max.y} - box.min.y + 1);
    return {cv::Point(box.min.x, box.min.y), cv::Point(box.max.x + 1, box.max.y + 1)};
}

void add_slice(Imf::FrameBuffer& buffer, const char* name, const cv::Mat& pixels, int channel,
               const Imath::Box2i& window) {
    buffer.insert(name,
                  Imf::Slice::Make(Imf::FLOAT, pixels.ptr<float>() + channel, window, pixels.elemSize(), pixels.step));
}

/// Only this interface rebuilds colour from luminance and subsampled chroma. It works in half floats, as such files do.
cv::Mat3f read_luminance_chroma(const std::filesystem::path& file, const cv::Rect& data) {
    Imf::RgbaInputFile input(file.c_str());
    cv::Mat halves(data.size(), CV_16FC4);
    input.setFrameBuffer(Imf::ComputeBasePointer(halves.ptr<Imf::Rgba>(), input.dataWindow()), 1, data.width);
    input.readPixels(data.y, data.br().y - 1);
    halves.convertTo(halves, CV_32F);
    cv::Mat3f rgb;
    cv::cvtColor(halves, rgb, cv::COLOR_RGBA2RGB);
    return rgb;
}

/// The picture is the display window. Where there is no data, it has the value `outside`.
cv::Mat displayed(const cv::Mat& pixels, const cv::Rect& data, const cv::Rect& display, double outside) {
    if (pixels.empty() || data == display) return pixels;
    cv::Mat picture(display.size(), pixels.type(), cv::Scalar::all(outside));
    if (const auto shared = data & display; !shared.empty())
        pixels(shared - data.tl()).copyTo(picture(shared - display.tl()));
    return picture;
}

cv::Matx33f to_srgb(const Imf::Chromaticities& primaries) {
    const auto for_rows = Imf::RGBtoXYZ(primaries, 1) * Imf::XYZtoRGB(Imf::Chromaticities(), 1);
    return cv::Matx44f(for_rows.getValue()).get_minor<3, 3>(0, 0).t();
}

}  // namespace

LinearImage read_exr(const std::filesystem::path& file) {
    Imf::InputFile input(file.c_str());
    const auto& header = input.header();
    const auto& window = header.dataWindow();
    const auto data = to_rect(window);
    const auto display = to_rect(header.displayWindow());
    const auto has = [&](const char* channel) { return header.channels().findChannel(channel) != nullptr; };
    const bool has_colour = has("R") || has("G") || has("B");

    LinearImage image;
    cv::Mat1f grey;
    Imf::FrameBuffer buffer;
    if (has_colour) {
        image.rgb.create(data.size());
        for (int channel = 0; const char* name : {"R", "G", "B"}) add_slice(buffer, name, image.rgb, channel++, window);
    } else if (has("RY") || has("BY")) {
        image.rgb = read_luminance_chroma(file, data);
    } else if (has("Y")) {
        grey.create(data.size());
        add_slice(buffer, "Y", grey, 0, window);
    }
    if (has("Z")) {
        image.depth_m.create(data.size());
        add_slice(buffer, "Z", image.depth_m, 0, window);
    }
    if (buffer.begin() != buffer.end()) {
        input.setFrameBuffer(buffer);
        input.readPixels(window.min.y, window.max.y);
    }
    if (!image.rgb.empty() && Imf::hasChromaticities(header))
        cv::transform(image.rgb, image.rgb, to_srgb(Imf::chromaticities(header)));
    if (!grey.empty()) cv::cvtColor(grey, image.rgb, cv::COLOR_GRAY2RGB);

    image.rgb = displayed(image.rgb, data, display, 0);
    image.depth_m = displayed(image.depth_m, data, display, std::numeric_limits<float>::max());
    if (header.pixelAspectRatio() != 1 && !image.rgb.empty()) {
        const double width = std::max(std::round(display.width * static_cast<double>(header.pixelAspectRatio())), 1.0);
        check_image_size(static_cast<std::int64_t>(width), display.height);
        cv::resize(image.rgb, image.rgb, {static_cast<int>(width), display.height});
    }
    if (Imf::hasWhiteLuminance(header)) image.white_cd_m2 = Imf::whiteLuminance(header);
    return image;
}

void write_exr(const std::filesystem::path& file, const LinearImage& image) {
    Imf::Header header(image.rgb.cols, image.rgb.rows);
    if (image.white_cd_m2) Imf::addWhiteLuminance(header, static_cast<float>(*image.white_cd_m2));
    Imf::FrameBuffer buffer;
    for (int channel = 0; const char* name : {"R", "G", "B"})
        add_slice(buffer, name, image.rgb, channel++, header.dataWindow());
    if (!image.depth_m.empty()) add_slice(buffer, "Z", image.depth_m, 0, header.dataWindow());
    for (auto slice = buffer.begin(); slice != buffer.end(); ++slice)
        header.channels().insert(slice.name(), Imf::Channel(Imf::FLOAT));
    replace_file(file, [&](const std::filesystem::path& temporary) {
        Imf::OutputFile output(temporary.c_str(), header);
        output.setFrameBuffer(buffer);
        output.writePixels(image.rgb.rows);
    });
}

}  // namespace bracket
