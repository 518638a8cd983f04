#include "sensors/pixel/read_row.hpp"

#include <algorithm>
#include <array>
#include <numbers>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sensors/pixel/read_row.cpp"
#include <hwy/foreach_target.h>
// These must follow it.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bracket::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::Vec<hn::ScalableTag<float>>;
using Words = hn::Vec<hn::ScalableTag<std::uint32_t>>;
constexpr hn::ScalableTag<float> floats;
constexpr hn::ScalableTag<std::uint32_t> words;
constexpr hn::ScalableTag<std::int32_t> integers;

HWY_INLINE Floats all(float value) { return hn::Set(floats, value); }

/// Random bits, by hashing each column with the key in three rounds of multiply and xor-shift.
HWY_INLINE Words random_bits(Words columns, std::uint64_t key) {
    const auto word = [](std::uint64_t bits) { return hn::Set(words, static_cast<std::uint32_t>(bits)); };
    auto bits = (columns + word(key)) * word(0xed5ad4bb);
    bits = (bits ^ hn::ShiftRight<15>(bits) ^ word(key >> 32U)) * word(0xac4c1b51);
    bits = (bits ^ hn::ShiftRight<13>(bits)) * word(0x31848bab);
    return bits ^ hn::ShiftRight<16>(bits);
}

/// Uniform on (0, 1), from the top 23 bits.
HWY_INLINE Floats uniform(Words bits) {
    return hn::MulAdd(hn::ConvertTo(floats, hn::BitCast(integers, hn::ShiftRight<9>(bits))), all(0x1p-23F),
                      all(0x1p-24F));
}

/// The coefficients start with the highest power's.
template <typename... Rest>
HWY_INLINE Floats polynomial(Floats x, float highest, Rest... rest) {
    auto sum = all(highest);
    ((sum = hn::MulAdd(sum, x, all(rest))), ...);
    return sum;
}

/// Two independent standard normal values, by Box and Muller. The logarithm, sine and cosine are least-squares
/// polynomials, good to 3e-6 on the only ranges that occur, at under half the cost of the general functions.
HWY_INLINE void normals(Words radius_bits, Words angle_bits, Floats& first, Floats& second) {
    // A uniform value is 2^exponent x (1 + excess), with that factor between sqrt(1/2) and sqrt(2).
    const auto bits = hn::BitCast(integers, uniform(radius_bits));
    const auto exponent = hn::ShiftRight<23>(bits - hn::BitCast(integers, all(std::numbers::sqrt2_v<float> / 2)));
    const auto excess = hn::BitCast(floats, bits - hn::ShiftLeft<23>(exponent)) - all(1);
    const auto slope =
        polynomial(excess, -0.23862109F, 0.37361503F, -0.40983519F, 0.49816578F, -0.66629348F, 1.0000229F, -2.0000019F);
    const auto radius =
        hn::Sqrt(hn::MulAdd(excess, slope, hn::ConvertTo(floats, exponent) * all(-2 * std::numbers::ln2_v<float>)));

    // The angle covers half of the circle, and the lowest bit chooses which half.
    const auto signed_radius = hn::Xor(radius, hn::BitCast(floats, hn::ShiftLeft<31>(angle_bits)));
    const auto half_turns = uniform(angle_bits) - all(0.5F);
    const auto square = half_turns * half_turns;
    // NOLINTNEXTLINE(modernize-use-std-numbers): a fitted coefficient that is near pi
    first = signed_radius * half_turns * polynomial(square, -0.55946246F, 2.5440105F, -5.1674067F, 3.1415903F);
    second = signed_radius * polynomial(square, 0.21968961F, -1.3318766F, 4.0584114F, -4.9347928F, 0.99999995F);
}

HWY_INLINE Words columns_from(int first) { return hn::BitCast(words, hn::Iota(integers, first)); }

void draw_normals(int first_column, int count, std::uint64_t radius_key, std::uint64_t angle_key, float* firsts,
                  float* seconds) {
    const int lanes = static_cast<int>(hn::Lanes(floats));
    for (int x = 0; x < count; x += lanes) {
        const auto columns = columns_from(first_column + x);
        hn::Store(hn::BitCast(floats, random_bits(columns, radius_key)), floats, firsts + x);
        hn::Store(hn::BitCast(floats, random_bits(columns, angle_key)), floats, seconds + x);
    }
    for (int x = 0; x < count; x += lanes) {
        Floats first;
        Floats second;
        normals(hn::BitCast(words, hn::Load(floats, firsts + x)), hn::BitCast(words, hn::Load(floats, seconds + x)),
                first, second);
        hn::Store(first, floats, firsts + x);
        hn::Store(second, floats, seconds + x);
    }
}

/// The Poisson quantile's expansion about the normal one, in powers of 1/sqrt(mean).
HWY_INLINE Floats poisson_of_large_mean(Floats mean, Floats normal) {
    const auto root = hn::Sqrt(mean);
    const auto skew = hn::MulAdd(normal, normal, all(2)) * (all(1.F / 6) - (normal / (all(72) * root)));
    return hn::Floor(hn::ZeroIfNegative(hn::MulAdd(root, normal, mean) + skew));
}

/// Inversion of the distribution function: the count is how many of its values lie below the draw.
HWY_INLINE Floats poisson_of_small_mean(Floats mean, Floats draw) {
    constexpr int most = 64;
    constexpr int steps_between_tests = 8;
    auto probability = hn::Exp(floats, hn::Neg(mean));
    auto remaining = hn::MulSub(draw, all(1 - 2e-6F), probability);  // Rounded probabilities may add up to less than 1.
    auto count = hn::Zero(floats);
#pragma GCC unroll 64
    for (int next = 1; next <= most; ++next) {
        const auto goes_on = remaining > all(0);
        if (next % steps_between_tests == 3 && hn::AllFalse(floats, goes_on)) break;
        count = hn::IfThenElse(goes_on, count + all(1), count);
        probability = hn::IfThenElseZero(goes_on, probability * (mean * all(1 / static_cast<float>(next))));
        remaining = remaining - probability;
    }
    return count;
}

void read_row_for_target(const RowReading& row, const float* light, std::uint16_t* values, int count) {
    // Short loops over a stretch of the row let the processor overlap their rounds, which one long loop does not.
    constexpr int stretch = 256;
    HWY_ALIGN std::array<float, stretch> shot;
    HWY_ALIGN std::array<float, stretch> read;
    HWY_ALIGN std::array<float, stretch> response;
    HWY_ALIGN std::array<float, stretch> offset;
    const std::array keys{row.noise.at(0).key(), row.noise.at(1).key(), row.noise.at(2).key(), row.pattern.at(0).key(),
                          row.pattern.at(1).key()};
    const hn::Rebind<std::uint16_t, decltype(floats)> shorts;
    const int lanes = static_cast<int>(hn::Lanes(floats));

    for (int start = 0; start < count; start += stretch) {
        const int length = std::min(stretch, count - start);
        const int first_column = row.first_column + start;
        draw_normals(first_column, length, keys[0], keys[1], shot.data(), read.data());
        draw_normals(first_column, length, keys[3], keys[4], response.data(), offset.data());
        for (int x = 0; x < length; x += lanes) {
            const auto gain = hn::MulAdd(hn::Load(floats, &response[x]), all(row.prnu), all(1));
            const auto signal = hn::ZeroIfNegative(hn::LoadN(floats, light + start + x, length - x) * gain);
            const auto mean = hn::Min(hn::MulAdd(signal, all(row.e_per_unit), all(row.dark_e)), all(1e30F));
            auto electrons = poisson_of_large_mean(hn::Max(mean, all(poisson_switch_e)), hn::Load(floats, &shot[x]));
            if (const auto small = mean < all(poisson_switch_e); !hn::AllFalse(floats, small)) {
                const auto draw = uniform(random_bits(columns_from(first_column + x), keys[2]));
                electrons =
                    hn::IfThenElse(small, poisson_of_small_mean(hn::IfThenElseZero(small, mean), draw), electrons);
            }
            auto level = hn::MulAdd(hn::Min(electrons, all(row.full_well_e)), all(row.dn_per_e), all(row.offset_dn));
            level = hn::MulAdd(hn::Load(floats, &offset[x]), all(row.dsnu_dn), level);
            level = hn::MulAdd(hn::Load(floats, &read[x]), all(row.read_noise_dn), level);
            hn::StoreN(hn::DemoteTo(shorts, hn::NearestInt(hn::Min(level, all(row.white_dn)))), shorts,
                       values + start + x, length - x);
        }
    }
}

}  // namespace
}  // namespace bracket::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bracket {

HWY_EXPORT(read_row_for_target);

void read_row(const RowReading& row, const float* light, std::uint16_t* values, int count) {
    HWY_DYNAMIC_DISPATCH(read_row_for_target)(row, light, values, count);
}

}  // namespace bracket
#endif
