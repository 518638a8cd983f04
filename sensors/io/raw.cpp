#include "sensors/io/raw.hpp"

#include <libraw/libraw.h>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <format>
#include <memory>
#include <set>

#include "sensors/base/error.hpp"
#include "sensors/base/photometry.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/linear_image.hpp"

namespace bracket {
namespace {

void check(int status) {
    if (status != LIBRAW_SUCCESS) throw std::runtime_error(libraw_strerror(status));
}

std::unique_ptr<LibRaw> unpack(const std::filesystem::path& file) {
    auto library = std::make_unique<LibRaw>();
    library->set_dataerror_handler([](void* /*unused*/, const char* /*file*/, auto /*offset*/) {}, nullptr);
    check(library->open_file(file.c_str()));
    check_image_size(library->imgdata.sizes.raw_width, library->imgdata.sizes.raw_height);
    check(library->unpack());
    if (library->error_count() > 0) throw std::runtime_error("it is damaged or cut short");
    return library;
}

Exposure exposure_of(const LibRaw& library) {
    const auto known = [](float value) { return value > 0 ? value : std::nan(""); };
    const auto& shot = library.imgdata.other;
    return {.iso = known(shot.iso_speed), .shutter_s = known(shot.shutter), .f_number = known(shot.aperture)};
}

Mosaic mosaic_of(LibRaw& library) {
    const auto& image = library.imgdata.idata;
    if (image.colors == 1) return Mosaic::mono;
    for (const auto mosaic : {Mosaic::rggb, Mosaic::grbg, Mosaic::gbrg, Mosaic::bggr}) {
        bool matches = image.colors == 3;
        for (int pixel = 0; matches && pixel < 36; ++pixel) {
            matches =
                image.cdesc[library.COLOR(pixel / 6, pixel % 6)] == "RGB"[colour_at(mosaic, pixel / 6, pixel % 6)];
        }
        if (matches) return mosaic;
    }
    throw std::runtime_error("its sensor is neither Bayer nor monochrome");
}

/// LibRaw spreads the black level over a common term, one for each channel, and a pattern. This is green's.
double black_of(const libraw_colordata_t& colour) {
    const unsigned pattern_size = colour.cblack[4] * colour.cblack[5];
    double pattern_mean = 0;
    for (unsigned index = 0; index < pattern_size; ++index)
        pattern_mean += static_cast<double>(colour.cblack[6 + index]) / pattern_size;
    return colour.black + colour.cblack[1] + pattern_mean;
}

/// Linear sRGB, with the sensor's full scale at 65535.
cv::Mat3w develop(LibRaw& library) {
    auto& settings = library.imgdata.params;
    settings.use_camera_wb = 1;
    settings.output_bps = 16;
    settings.gamm[0] = settings.gamm[1] = 1;
    // Either of these would make the brightness follow the content.
    settings.no_auto_bright = 1;
    settings.adjust_maximum_thr = 0;
    check(library.dcraw_process());

    int width = 0;
    int height = 0;
    int channels = 0;
    int bits = 0;
    library.get_mem_image_format(&width, &height, &channels, &bits);
    cv::Mat developed(height, width, CV_16UC(channels));
    check(library.copy_mem_image(developed.data, static_cast<int>(developed.step), 0));
    if (channels == 1) cv::cvtColor(developed, developed, cv::COLOR_GRAY2RGB);
    return developed;
}

template <typename Read>
auto naming(const std::filesystem::path& file, Read read) {
    try {
        return read();
    } catch (const std::exception& error) {
        throw InputError(std::format("cannot read {} as RAW: {}", file.string(), error.what()));
    }
}

}  // namespace

bool is_raw_name(const std::filesystem::path& file) {
    static const std::set<std::string> extensions{".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng",
                                                  ".erf", ".iiq", ".kdc", ".mos", ".mrw", ".nef", ".nrw",
                                                  ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srw"};
    return extensions.contains(extension_of(file));
}

Raw read_raw(const std::filesystem::path& file) {
    return naming(file, [&] {
        const auto library = unpack(file);
        const auto& data = library->imgdata;
        if (data.rawdata.raw_image == nullptr) throw std::runtime_error("it is already demosaiced");
        const cv::Mat1w stored(data.sizes.raw_height, data.sizes.raw_width, data.rawdata.raw_image,
                               data.sizes.raw_pitch);
        Raw raw{.values =
                    stored(cv::Rect(data.sizes.left_margin, data.sizes.top_margin, data.sizes.width, data.sizes.height))
                        .clone(),
                .mosaic = mosaic_of(*library),
                .black_dn = black_of(data.color),
                .white_dn = static_cast<double>(data.color.maximum),
                .exposure = exposure_of(*library)};
        // For a camera that LibRaw does not know, only the DNG's own tags have the matrix.
        const auto* matrix = data.color.cam_xyz;
        constexpr int d65 = 21;
        for (const auto& tagged : data.color.dng_color) {
            if (tagged.illuminant == d65) matrix = tagged.colormatrix;
        }
        for (int entry = 0; entry < 9; ++entry) raw.xyz_to_camera(entry / 3, entry % 3) = matrix[entry / 3][entry % 3];
        return raw;
    });
}

Exposure read_raw_exposure(const std::filesystem::path& file) {
    return naming(file, [&] {
        const auto library = std::make_unique<LibRaw>();
        check(library->open_file(file.c_str()));
        return exposure_of(*library);
    });
}

Image read_raw_picture(const std::filesystem::path& file) {
    return naming(file, [&] { return to_eight_bits(develop(*unpack(file)), {.is_linear = true}); });
}

LinearImage develop_raw(const std::filesystem::path& file) {
    const auto library = unpack(file);
    LinearImage image;
    develop(*library).convertTo(image.rgb, CV_32F, 1.0 / 65535);
    if (const double white_cd_m2 = clipping_cd_m2(exposure_of(*library)); std::isfinite(white_cd_m2))
        image.white_cd_m2 = white_cd_m2;
    return image;
}

}  // namespace bracket
