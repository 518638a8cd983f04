#include "sensors/io/exif.hpp"

#include <exiv2/exiv2.hpp>

#include <cmath>
#include <format>

#include "sensors/base/error.hpp"
#include "sensors/io/raw.hpp"

namespace bracket {
namespace {

/// Exiv2 would start its XMP parser when it first needs it, which is not safe on several threads.
void start_exiv2() {
    static const bool started = (Exiv2::LogMsg::setLevel(Exiv2::LogMsg::mute), Exiv2::XmpParser::initialize());
    std::ignore = started;
}

/// A lens with no contacts is recorded as f/0.
double positive_or_unknown(const Exiv2::ExifData& tags, Exiv2::ExifData::const_iterator tag) {
    if (tag == tags.end() || tag->count() == 0) return std::nan("");
    const auto [numerator, denominator] = tag->toRational();
    return numerator > 0 && denominator > 0 ? static_cast<double>(numerator) / denominator : std::nan("");
}

}  // namespace

int exif_orientation(std::string_view segment) {
    start_exiv2();
    try {
        Exiv2::ExifData tags;
        Exiv2::ExifParser::decode(tags, reinterpret_cast<const Exiv2::byte*>(segment.data()), segment.size());
        const double orientation = positive_or_unknown(tags, tags.findKey(Exiv2::ExifKey("Exif.Image.Orientation")));
        return orientation >= 1 && orientation <= 8 ? static_cast<int>(orientation) : 1;
    } catch (const std::exception&) {
        return 1;  // Many sound pictures have broken metadata.
    }
}

Exposure read_exposure(const std::filesystem::path& file) {
    if (is_raw_name(file)) return read_raw_exposure(file);
    start_exiv2();
    try {
        const auto image = Exiv2::ImageFactory::open(std::make_unique<Exiv2::FileIo>(file.string()));
        if (!image) return {};
        image->readMetadata();
        const auto& tags = image->exifData();
        return {.iso = positive_or_unknown(tags, Exiv2::isoSpeed(tags)),
                .shutter_s = positive_or_unknown(tags, Exiv2::exposureTime(tags)),
                .f_number = positive_or_unknown(tags, Exiv2::fNumber(tags))};
    } catch (const std::exception& error) {
        throw InputError(std::format("{} is damaged or is not an image: {}", file.string(), error.what()));
    }
}

}  // namespace bracket
