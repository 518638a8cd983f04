#include "sensors/io/jpeg.hpp"

#include <opencv2/core.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>

// This needs <cstdio> first.
#include <jpeglib.h>
// The numbers of the messages depend on what jpeglib.h defines.
#include <jerror.h>

#include "sensors/io/exif.hpp"
#include "sensors/io/linear_image.hpp"

namespace bracket {
namespace {

[[noreturn]] void throw_message(j_common_ptr decoder) {
    std::array<char, JMSG_LENGTH_MAX> message{};
    decoder->err->format_message(decoder, message.data());
    throw std::runtime_error(message.data());
}

/// Some cameras pad the end of the picture with one value. Anything else that is left over means that the decoder
/// lost its place.
bool lost_its_place(j_decompress_ptr decoder) {
    constexpr int tail_bytes = 32;
    if (decoder->input_scan_number == 0 || decoder->err->msg_parm.i[0] < 2 * tail_bytes) return false;
    const auto* tail = decoder->src->next_input_byte - tail_bytes;  // What was passed over ends here.
    return std::count(tail, tail + tail_bytes, *tail) != tail_bytes;
}

void on_warning(j_common_ptr decoder, int level) {
    constexpr std::array damage{JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE, JWRN_JPEG_EOF, JWRN_MUST_RESYNC};
    const int code = decoder->err->msg_code;
    if (level >= 0) return;
    if (std::ranges::count(damage, code) > 0 ||
        (code == JWRN_EXTRANEOUS_DATA && lost_its_place(reinterpret_cast<j_decompress_ptr>(decoder)))) {
        throw_message(decoder);
    }
}

std::vector<unsigned char*> rows_of(cv::Mat pixels) {
    std::vector<unsigned char*> rows(pixels.rows);
    for (int y = 0; y < pixels.rows; ++y) rows[y] = pixels.ptr(y);
    return rows;
}

/// Adobe's programs, which write nearly all such files, store the inks inverted.
Image from_cmyk(const cv::Mat4b& inks) {
    Image picture(inks.size());
    std::ranges::transform(inks, picture[0], [](const cv::Vec4b& ink) {
        return cv::Vec3b(cv::Vec3d(ink[0], ink[1], ink[2]) * (ink[3] / 255.0));
    });
    return picture;
}

Image upright(Image picture, int orientation) {
    constexpr int first_transposed = 5;
    if (orientation >= first_transposed) picture = Image(picture.t());
    constexpr std::array flips{1, -1, 0};  // Of columns, of both, and of rows.
    if (const int flip = (orientation - 1) % 4; flip > 0) cv::flip(picture, picture, flips.at(flip - 1));
    return picture;
}

}  // namespace

Image decode_jpeg(std::string_view bytes) {
    jpeg_error_mgr errors{};
    jpeg_decompress_struct decoder{.err = jpeg_std_error(&errors)};
    errors.error_exit = throw_message;
    errors.emit_message = on_warning;
    jpeg_create_decompress(&decoder);
    const std::unique_ptr<jpeg_decompress_struct, decltype(&jpeg_destroy_decompress)> cleanup(&decoder,
                                                                                              jpeg_destroy_decompress);
    jpeg_mem_src(&decoder, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&decoder, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&decoder, TRUE);
    check_image_size(decoder.image_width, decoder.image_height);

    int orientation = 1;
    constexpr std::string_view exif_mark("Exif\0\0", 6);
    for (const auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
        const std::string_view segment(reinterpret_cast<const char*>(marker->data), marker->data_length);
        if (!segment.starts_with(exif_mark)) continue;
        orientation = exif_orientation(segment.substr(exif_mark.size()));
        break;  // A later one only continues this.
    }
    decoder.out_color_space = decoder.num_components == 4 ? JCS_CMYK : JCS_RGB;
    jpeg_start_decompress(&decoder);
    cv::Mat pixels(static_cast<int>(decoder.output_height), static_cast<int>(decoder.output_width),
                   CV_8UC(decoder.output_components));
    for (auto rows = rows_of(pixels); decoder.output_scanline < decoder.output_height;)
        jpeg_read_scanlines(&decoder, &rows[decoder.output_scanline], decoder.output_height - decoder.output_scanline);
    jpeg_finish_decompress(&decoder);
    return upright(pixels.channels() == 4 ? from_cmyk(pixels) : Image(pixels), orientation);
}

std::string encode_jpeg(const Image& picture, int quality) {
    jpeg_error_mgr errors{};
    jpeg_compress_struct encoder{.err = jpeg_std_error(&errors)};
    errors.error_exit = throw_message;
    jpeg_create_compress(&encoder);
    const std::unique_ptr<jpeg_compress_struct, decltype(&jpeg_destroy_compress)> cleanup(&encoder,
                                                                                          jpeg_destroy_compress);
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
    jpeg_mem_dest(&encoder, &bytes, &size);
    encoder.image_width = picture.cols;
    encoder.image_height = picture.rows;
    encoder.input_components = 3;
    encoder.in_color_space = JCS_RGB;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, quality, TRUE);
    jpeg_start_compress(&encoder, TRUE);
    auto rows = rows_of(picture);
    jpeg_write_scanlines(&encoder, rows.data(), picture.rows);
    jpeg_finish_compress(&encoder);
    const std::unique_ptr<unsigned char, decltype(&std::free)> owned(bytes, std::free);
    return {bytes, bytes + size};
}

}  // namespace bracket
