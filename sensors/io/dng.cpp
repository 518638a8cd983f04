#include <tiffio.h>

#include <array>
#include <format>
#include <memory>

#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/raw.hpp"

namespace bracket {
namespace {

void check(bool succeeded) {
    if (!succeeded) throw std::runtime_error("libtiff failed");
}

template <typename... Values>
void set(TIFF* tiff, std::uint32_t tag, Values... values) {
    check(TIFFSetField(tiff, tag, values...) == 1);
}

/// Returns where it is in the file. Readers look for the ISO speed only here.
std::uint64_t write_exif(TIFF* tiff, const Exposure& exposure) {
    check(TIFFCreateEXIFDirectory(tiff) == 0);
    const auto iso = cv::saturate_cast<std::uint16_t>(exposure.iso);
    set(tiff, EXIFTAG_EXPOSURETIME, exposure.shutter_s);
    set(tiff, EXIFTAG_FNUMBER, exposure.f_number);
    set(tiff, EXIFTAG_ISOSPEEDRATINGS, 1, &iso);
    std::uint64_t offset = 0;
    check(TIFFWriteCustomDirectory(tiff, &offset) == 1);
    TIFFFreeDirectory(tiff);
    TIFFCreateDirectory(tiff);
    return offset;
}

void describe_colour(TIFF* tiff, const Raw& raw, const cv::Vec3d& neutral) {
    constexpr int linear_raw = 34892;
    constexpr int d65 = 21;
    set(tiff, TIFFTAG_PHOTOMETRIC, raw.mosaic == Mosaic::mono ? linear_raw : PHOTOMETRIC_CFA);
    if (raw.mosaic == Mosaic::mono) return;
    const std::array<std::uint16_t, 2> cell{2, 2};
    std::array<std::uint8_t, 4> filters{};
    for (int pixel = 0; pixel < 4; ++pixel)
        filters.at(pixel) = static_cast<std::uint8_t>(colour_at(raw.mosaic, pixel / 2, pixel % 2));
    set(tiff, TIFFTAG_CFAREPEATPATTERNDIM, cell.data());
    set(tiff, TIFFTAG_CFAPATTERN, 4, filters.data());
    set(tiff, TIFFTAG_COLORMATRIX1, 9, cv::Matx33f(raw.xyz_to_camera).val);
    set(tiff, TIFFTAG_CALIBRATIONILLUMINANT1, d65);
    set(tiff, TIFFTAG_ASSHOTNEUTRAL, 3, cv::Vec3f(neutral).val);
}

}  // namespace

void write_dng(const std::filesystem::path& file, const Raw& raw, const cv::Vec3d& neutral,
               const std::string& camera_name) {
    constexpr int least_side_px = 22;
    if (std::min(raw.values.cols, raw.values.rows) < least_side_px) {
        throw InputError(std::format("{}: RAW readers need {} pixels a side, and the subject covers {} x {}",
                                     file.string(), least_side_px, raw.values.cols, raw.values.rows));
    }
    if (raw.exposure.iso > 65535) throw InputError(std::format("{}: EXIF holds ISO speeds up to 65535", file.string()));
    replace_file(file, [&](const std::filesystem::path& temporary) {
        const std::unique_ptr<TIFF, decltype(&TIFFClose)> owner(TIFFOpen(temporary.c_str(), "w"), TIFFClose);
        auto* tiff = owner.get();
        check(tiff != nullptr);
        const auto exif_offset = write_exif(tiff, raw.exposure);
        const std::array<std::uint8_t, 4> version{1, 4, 0, 0};
        const auto black = static_cast<float>(raw.black_dn);
        const auto white = static_cast<std::uint32_t>(raw.white_dn);
        set(tiff, TIFFTAG_EXIFIFD, exif_offset);
        set(tiff, TIFFTAG_SUBFILETYPE, 0);
        set(tiff, TIFFTAG_IMAGEWIDTH, raw.values.cols);
        set(tiff, TIFFTAG_IMAGELENGTH, raw.values.rows);
        set(tiff, TIFFTAG_ROWSPERSTRIP, raw.values.rows);
        set(tiff, TIFFTAG_BITSPERSAMPLE, 16);  // Fewer would mean packed bits. The white level gives the depth.
        set(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
        set(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
        set(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
        set(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
        // Under the real make and model, a reader would apply that camera's margins and levels.
        set(tiff, TIFFTAG_MAKE, "Bracket");
        set(tiff, TIFFTAG_MODEL, ("Simulated " + camera_name).c_str());
        set(tiff, TIFFTAG_UNIQUECAMERAMODEL, ("Bracket Simulated " + camera_name).c_str());
        set(tiff, TIFFTAG_DNGVERSION, version.data());
        set(tiff, TIFFTAG_DNGBACKWARDVERSION, version.data());
        set(tiff, TIFFTAG_BLACKLEVEL, 1, &black);
        set(tiff, TIFFTAG_WHITELEVEL, 1, &white);
        describe_colour(tiff, raw, neutral);
        const auto dense = raw.values.clone();
        const auto size_bytes = static_cast<tmsize_t>(dense.total() * dense.elemSize());
        check(TIFFWriteRawStrip(tiff, 0, dense.data, size_bytes) == size_bytes);
        check(TIFFWriteDirectory(tiff) == 1);
    });
}

}  // namespace bracket
