#include "sensors/isp/develop_row.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sensors/isp/develop_row.cpp"
#include <hwy/foreach_target.h>
// This must follow it.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bracket::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, row_padding / 2>;
using Floats = hn::Vec<Tag>;
constexpr Tag floats;
constexpr hn::RebindToSigned<Tag> integers;
constexpr hn::Rebind<std::uint8_t, Tag> bytes;

HWY_INLINE Floats all(float value) { return hn::Set(floats, value); }

HWY_INLINE Floats load(const std::uint16_t* values) {
    return hn::ConvertTo(floats, hn::PromoteTo(integers, hn::LoadU(hn::Rebind<std::uint16_t, Tag>(), values)));
}

/// Green saturates first. Clipping all three there keeps blown highlights white, not magenta.
HWY_INLINE Floats balanced(const RowDevelopment& row, Floats level_dn, int colour) {
    return hn::Min((level_dn - all(row.black_dn)) * all(row.balance_per_dn[colour]), all(1));
}

HWY_INLINE auto toned(const RowDevelopment& row, Floats red, Floats green, Floats blue, int colour) {
    const float* weights = &row.balanced_to_srgb[3 * colour];
    const auto linear = hn::MulAdd(red, all(weights[0]), hn::MulAdd(green, all(weights[1]), blue * all(weights[2])));
    const auto step = hn::NearestInt(hn::Sqrt(hn::Clamp(linear, all(0), all(1))) * all(tone_steps));
    return hn::DemoteTo(bytes, hn::GatherIndex(integers, row.tone_table, step));
}

void develop_row_for_target(const RowDevelopment& shared, const std::uint16_t* above, const std::uint16_t* middle,
                            const std::uint16_t* below, std::uint8_t* rgb, int count) {
    const auto row =
        shared;  // The stores of bytes might alias the original, which would then be loaded again and again.
    for (int x = 0; x < count; x += static_cast<int>(hn::Lanes(floats))) {
        const auto on_green = hn::RebindMask(
            floats, hn::TestBit(hn::Iota(integers, x + (row.green_first ? 1 : 0)), hn::Set(integers, 1)));
        const auto own = load(middle + x);
        const auto beside = (load(middle + x - 1) + load(middle + x + 1)) * all(0.5F);
        const auto upright = (load(above + x) + load(below + x)) * all(0.5F);
        const auto diagonal =
            (load(above + x - 1) + load(above + x + 1) + load(below + x - 1) + load(below + x + 1)) * all(0.25F);

        const auto this_rows = row.mono ? own : hn::IfThenElse(on_green, beside, own);
        const auto other_rows = row.mono ? own : hn::IfThenElse(on_green, upright, diagonal);
        const auto red = balanced(row, row.has_red ? this_rows : other_rows, 0);
        const auto green =
            balanced(row, row.mono ? own : hn::IfThenElse(on_green, own, (beside + upright) * all(0.5F)), 1);
        const auto blue = balanced(row, row.has_red ? other_rows : this_rows, 2);
        hn::StoreInterleaved3(toned(row, red, green, blue, 0), toned(row, red, green, blue, 1),
                              toned(row, red, green, blue, 2), bytes, rgb + (3 * x));
    }
}

}  // namespace
}  // namespace bracket::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bracket {

HWY_EXPORT(develop_row_for_target);

void develop_row(const RowDevelopment& row, const std::uint16_t* above, const std::uint16_t* middle,
                 const std::uint16_t* below, std::uint8_t* rgb, int count) {
    HWY_DYNAMIC_DISPATCH(develop_row_for_target)(row, above, middle, below, rgb, count);
}

}  // namespace bracket
#endif
