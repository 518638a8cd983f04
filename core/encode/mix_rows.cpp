#include "core/encode/mix_rows.hpp"

#include <opencv2/core.hpp>

#include <algorithm>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/encode/mix_rows.cpp"
#include <hwy/foreach_target.h>
// This must follow it.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bracket::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Each output row is a weighted sum of whole input rows.
void mix_rows_for_target(const Image& image, const Footprints& rows, Image& mixed) {
    const hn::ScalableTag<std::int32_t> integers;
    const hn::Rebind<std::uint8_t, decltype(integers)> octets;
    const int lanes = static_cast<int>(hn::Lanes(integers));
    const int bytes = 3 * image.cols;
    const std::size_t step = image.step;
    for (int y = 0; y < mixed.rows; ++y) {
        const auto* inputs = image.ptr<std::uint8_t>(rows.firsts[y] - rows.firsts.front());
        const int* weights = &rows.weights[rows.starts[y]];
        const int taps = rows.size(y);
        auto* output = mixed.ptr<std::uint8_t>(y);
        const auto mix = [&](int first, int size) HWY_ATTR {
            auto sum = hn::Set(integers, 1 << (Footprints::weight_bits - 1));
            for (int tap = 0; tap < taps; ++tap) {
                const auto values = hn::PromoteTo(integers, hn::LoadN(octets, inputs + (tap * step) + first, size));
                sum = sum + (values * hn::Set(integers, weights[tap]));
            }
            hn::StoreN(hn::DemoteTo(octets, hn::ShiftRight<Footprints::weight_bits>(sum)), octets, output + first,
                       size);
        };
        int first = 0;
        for (; first + lanes <= bytes; first += lanes) mix(first, lanes);
        if (first < bytes) mix(first, bytes - first);
    }
}

}  // namespace
}  // namespace bracket::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bracket {

HWY_EXPORT(mix_rows_for_target);

Image mix_rows(const Image& image, const Footprints& rows) {
    Image mixed(rows.outputs(), image.cols);
    HWY_DYNAMIC_DISPATCH(mix_rows_for_target)(image, rows, mixed);
    return mixed;
}

Image mix_columns(const Image& image, const Footprints& columns) {
    // A strip turned on its side stays in the core's cache, and its columns are then rows.
    constexpr int strip_rows = 32;
    Image mixed(image.rows, columns.outputs());
    Image turned;
    for (int first = 0; first < image.rows; first += strip_rows) {
        const cv::Range strip(first, std::min(first + strip_rows, image.rows));
        cv::transpose(image.rowRange(strip), turned);
        cv::transpose(mix_rows(turned, columns), mixed.rowRange(strip));
    }
    return mixed;
}

}  // namespace bracket
#endif
