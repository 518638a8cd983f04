#include "core/model/row_kernels.hpp"

#include <array>
#include <limits>
#include <numbers>
#include <vector>

#include "core/model/layers.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/model/row_kernels.cpp"
#include <hwy/foreach_target.h>
// This must follow it.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bracket::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::ScalableTag<float>;
using Floats = hn::Vec<FloatTag>;
constexpr FloatTag floats;
constexpr hn::Rebind<std::uint32_t, FloatTag> words;
constexpr hn::Rebind<std::uint16_t, FloatTag> shorts;
constexpr hn::Rebind<std::uint8_t, FloatTag> octets;
constexpr std::int64_t lanes = hn::MaxLanes(floats);

HWY_INLINE Floats all(float value) { return hn::Set(floats, value); }

/// Calls `work(first, size)` for each whole vector of a row, and for the rest.
template <typename Work>
HWY_INLINE HWY_FLATTEN void for_vectors(std::int64_t count, Work work) {
    std::int64_t first = 0;
    for (; first + lanes <= count; first += lanes) work(first, lanes);
    if (first < count) work(first, count - first);
}

HWY_INLINE Floats load(Reals values, std::int64_t first, std::size_t size) {
    if (!values.is_bf16) return hn::LoadN(floats, static_cast<const float*>(values.data) + first, size);
    const auto halves = hn::LoadN(shorts, static_cast<const std::uint16_t*>(values.data) + first, size);
    return hn::BitCast(floats, hn::ShiftLeft<16>(hn::PromoteTo(words, halves)));
}

HWY_INLINE void store(Floats vector, Reals values, std::int64_t first, std::size_t size) {
    if (values.is_bf16) {
        const auto rounded = hn::ShiftRight<16>(hn::BitCast(words, vector) + hn::Set(words, 0x8000));
        hn::StoreN(hn::TruncateTo(shorts, rounded), shorts, static_cast<std::uint16_t*>(values.data) + first, size);
    } else {
        hn::StoreN(vector, floats, static_cast<float*>(values.data) + first, size);
    }
}

/// The coefficients start with the highest power's.
template <typename... Rest>
HWY_INLINE Floats polynomial(Floats x, float highest, Rest... rest) {
    auto sum = all(highest);
    ((sum = hn::MulAdd(sum, x, all(rest))), ...);
    return sum;
}

/// A power of two that is nothing beside 1, and still far from the denormal numbers, which are slow.
constexpr float least_exponent = -60;

/// 2^x within 2e-7, for x from -126 to 127. NaN stays NaN.
HWY_INLINE Floats power_of_two(Floats x) {
    const auto shift = all(0x1.8p23F + 127);  // Adding it rounds x, and leaves its biased exponent in the lowest bits.
    const auto shifted = x + shift;
    const auto whole_power = hn::BitCast(floats, hn::ShiftLeft<23>(hn::BitCast(words, shifted)));
    const auto rest = x - (shifted - shift);
    // NOLINTNEXTLINE(modernize-use-std-numbers): a fitted coefficient that is near ln 2
    return whole_power * polynomial(rest, 1.32647e-3F, 9.67152e-3F, 0.05550734F, 0.24022242F, 0.693147F, 1.F);
}

void softmax_rows_for_target(float* scores, const bool* mask, int rows, int columns, int stride, float scale,
                             Reals weights) {
    const auto nothing = all(-std::numeric_limits<float>::infinity());
    const auto slope = all(scale * std::numbers::log2e_v<float>);
    // Each step waits for a sum across lanes, so it is taken for all the rows before the next.
    thread_local std::vector<float> of_rows;
    of_rows.resize(rows);
    for (std::int64_t row = 0; row < rows; ++row) {
        float* own = scores + (row * stride);
        auto largest = nothing;
        for_vectors(columns, [&](std::int64_t first, std::size_t size) HWY_ATTR {
            auto vector = hn::LoadNOr(nothing, floats, own + first, size);
            if (mask != nullptr) {
                const auto* flags = reinterpret_cast<const std::uint8_t*>(mask) + (row * columns) + first;
                const auto counts = hn::PromoteTo(words, hn::LoadN(octets, flags, size)) != hn::Zero(words);
                vector = hn::IfThenElse(hn::RebindMask(floats, counts), vector, nothing);
                hn::StoreN(vector, floats, own + first, size);
            }
            largest = hn::Max(largest, vector);
        });
        of_rows[row] = hn::ReduceMax(floats, largest);
    }
    for (std::int64_t row = 0; row < rows; ++row) {
        float* own = scores + (row * stride);
        const auto offset = all(of_rows[row]) * slope;
        auto sum = all(0);
        for_vectors(columns, [&](std::int64_t first, std::size_t size) HWY_ATTR {
            const auto exponent = hn::MulSub(hn::LoadNOr(nothing, floats, own + first, size), slope, offset);
            const auto power = hn::IfThenZeroElse(exponent < all(least_exponent), power_of_two(exponent));
            hn::StoreN(power, floats, own + first, size);
            sum = sum + power;
        });
        of_rows[row] = 1 / hn::ReduceSum(floats, sum);
    }
    for (std::int64_t row = 0; row < rows; ++row) {
        const auto factor = all(of_rows[row]);
        for_vectors(columns, [&](std::int64_t first, std::size_t size) HWY_ATTR {
            const auto place = (row * stride) + first;
            store(hn::LoadN(floats, scores + place, size) * factor, weights, place, size);
        });
    }
}

/// x / (1 + 2^(x slope)). A step of Newton's makes the reciprocal as good as a division, which is slower.
HWY_INLINE Floats gate(Floats x, Floats slope) {
    const auto divisor = all(1) + power_of_two(hn::Clamp(x * slope, all(least_exponent), all(-least_exponent)));
    const auto rough = hn::ApproximateReciprocal(divisor);
    return (x * rough) * hn::NegMulAdd(divisor, rough, all(2));
}

HWY_INLINE Floats activated(Floats x, Activation activation) {
    if (activation == Activation::none) return x;
    if (activation == Activation::quick_gelu)
        return gate(x, all(static_cast<float>(-quick_gelu_slope * std::numbers::log2e)));
    // A minimax fit to the log-odds of the normal distribution. Beyond 6 the gate is fully open or shut.
    return gate(x, polynomial(hn::Min(x * x, all(36)), 1.0144818e-3F, -0.10677673F, -2.3011205F));
}

void activate_for_target(Reals values, std::int64_t count, Activation activation) {
    if (activation == Activation::none) return;
    for_vectors(count, [=](std::int64_t first, std::size_t size)
                           HWY_ATTR { store(activated(load(values, first, size), activation), values, first, size); });
}

/// Hadamard's transform across `Parts` equal parts of a row, without its factor. Returns the largest magnitude in it.
template <int Parts>
HWY_INLINE float mix_parts(Reals values, int count, float* mixed) {
    const std::int64_t length = count / Parts;
    auto largest = all(0);
    auto nan_if_any = all(0);  // A maximum would hide it.
    for_vectors(length, [&](std::int64_t first, std::size_t size) HWY_ATTR {
        std::array<Floats, Parts> parts;
#pragma GCC unroll 16
        for (int part = 0; part < Parts; ++part) parts[part] = load(values, (part * length) + first, size);
#pragma GCC unroll 4
        for (int gap = 1; gap < Parts; gap *= 2) {
#pragma GCC unroll 16
            for (int part = 0; part < Parts; ++part) {
                if ((part & gap) != 0) continue;
                const auto other = parts[part + gap];
                parts[part + gap] = parts[part] - other;
                parts[part] = parts[part] + other;
            }
        }
        nan_if_any = hn::MulAdd(parts[0], all(0), nan_if_any);
#pragma GCC unroll 16
        for (int part = 0; part < Parts; ++part) {
            hn::StoreN(parts[part], floats, mixed + (part * length) + first, size);
            largest = hn::Max(largest, hn::Abs(parts[part]));
        }
    });
    return hn::ReduceMax(floats, largest) + hn::ReduceSum(floats, nan_if_any);
}

float quantise_row_for_target(Reals values, int count, int levels, std::uint8_t* bytes) {
    thread_local std::vector<float> scratch;
    if (std::ssize(scratch) < count + lanes) scratch.resize(count + lanes);
    void* start = scratch.data();
    auto space = scratch.size() * sizeof(float);
    auto* mixed = static_cast<float*>(std::align(sizeof(Floats), count * sizeof(float), start, space));
    const bool rotates = count % 16 == 0;
    const float largest = rotates ? mix_parts<16>(values, count, mixed) : mix_parts<1>(values, count, mixed);
    const float step = std::max(largest, 1e-30F) / static_cast<float>(levels);
    const auto factor = all(1 / step);
    for_vectors(count, [&](std::int64_t first, std::size_t size) HWY_ATTR {
        const auto level =
            hn::NearestInt(hn::MulAdd(hn::LoadN(floats, mixed + first, size), factor, all(quantised_zero)));
        hn::StoreN(hn::TruncateTo(octets, hn::BitCast(words, level)), octets, bytes + first, size);
    });
    return rotates ? step / 4 : step;
}

void dequantise_row_for_target(Reals sums, int count, float step, Epilogue epilogue, bool accumulate, Reals outputs) {
    for_vectors(count, [=](std::int64_t first, std::size_t size) HWY_ATTR {
        const auto output =
            hn::MulAdd(load(sums, first, size), hn::LoadN(floats, epilogue.steps + first, size) * all(step),
                       hn::LoadN(floats, epilogue.biases + first, size));
        store(accumulate ? output + load(outputs, first, size) : activated(output, epilogue.activation), outputs, first,
              size);
    });
}

}  // namespace
}  // namespace bracket::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bracket {

HWY_EXPORT(softmax_rows_for_target);
HWY_EXPORT(activate_for_target);
HWY_EXPORT(quantise_row_for_target);
HWY_EXPORT(dequantise_row_for_target);

void softmax_rows(float* scores, const bool* mask, int rows, int columns, int stride, float scale, Reals weights) {
    HWY_DYNAMIC_DISPATCH(softmax_rows_for_target)(scores, mask, rows, columns, stride, scale, weights);
}

void activate(Reals values, std::int64_t count, Activation activation) {
    HWY_DYNAMIC_DISPATCH(activate_for_target)(values, count, activation);
}

float quantise_row(Reals values, int count, int levels, std::uint8_t* bytes) {
    return HWY_DYNAMIC_DISPATCH(quantise_row_for_target)(values, count, levels, bytes);
}

void dequantise_row(Reals sums, int count, float step, const Epilogue& epilogue, bool accumulate, Reals outputs) {
    HWY_DYNAMIC_DISPATCH(dequantise_row_for_target)(sums, count, step, epilogue, accumulate, outputs);
}

}  // namespace bracket
#endif
