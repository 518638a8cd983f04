#include "sensors/optics/separable.hpp"

#include <opencv2/core.hpp>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sensors/optics/separable.cpp"
#include <hwy/foreach_target.h>
// This must follow it.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bracket::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void weighted_sum(const std::vector<const float*>& rows, const std::vector<float>& weights, float* sum,
                  std::size_t count) {
    const hn::ScalableTag<float> floats;
    const auto lanes = hn::Lanes(floats);
    std::size_t x = 0;
    // Four sums at a time, since each addition must wait for the one before it.
    for (; x + (4 * lanes) <= count; x += 4 * lanes) {
        auto first = hn::Zero(floats);
        auto second = first;
        auto third = first;
        auto fourth = first;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const auto weight = hn::Set(floats, weights[row]);
            first = hn::MulAdd(hn::LoadU(floats, rows[row] + x), weight, first);
            second = hn::MulAdd(hn::LoadU(floats, rows[row] + x + lanes), weight, second);
            third = hn::MulAdd(hn::LoadU(floats, rows[row] + x + (2 * lanes)), weight, third);
            fourth = hn::MulAdd(hn::LoadU(floats, rows[row] + x + (3 * lanes)), weight, fourth);
        }
        hn::StoreU(first, floats, sum + x);
        hn::StoreU(second, floats, sum + x + lanes);
        hn::StoreU(third, floats, sum + x + (2 * lanes));
        hn::StoreU(fourth, floats, sum + x + (3 * lanes));
    }
    for (; x < count; x += lanes) {
        auto rest = hn::Zero(floats);
        for (std::size_t row = 0; row < rows.size(); ++row)
            rest = hn::MulAdd(hn::LoadN(floats, rows[row] + x, count - x), hn::Set(floats, weights[row]), rest);
        hn::StoreN(rest, floats, sum + x, count - x);
    }
}

}  // namespace
}  // namespace bracket::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bracket {

HWY_EXPORT(weighted_sum);

cv::Mat1f filter_separably(const cv::Mat1f& plane, const std::vector<SeparableTerm>& terms, Rows rows) {
    const int radius = static_cast<int>(terms.front().taps.size()) / 2;
    const auto mirrored = [](int place, int size) {
        return cv::borderInterpolate(place, size, cv::BORDER_REFLECT_101);
    };
    cv::Mat1f result(plane.size());
    const auto filter = [&](const cv::Range& part) {
        // Each term goes down the columns into a line of its own, and one sum then goes along all those lines.
        cv::Mat1f lines(static_cast<int>(terms.size()), plane.cols + (2 * radius));
        std::vector<const float*> shifted_lines;
        std::vector<float> weights;
        for (int term = 0; term < lines.rows; ++term) {
            for (int shift = 0; shift <= 2 * radius; ++shift) {
                shifted_lines.push_back(lines[term] + shift);
                weights.push_back(terms[term].weight * terms[term].taps[shift]);
            }
        }
        std::vector<const float*> neighbours((2 * radius) + 1);
        for (int index = part.start; index < part.end; ++index) {
            const int y = rows.first + (index * rows.step);
            for (int shift = -radius; shift <= radius; ++shift)
                neighbours[radius + shift] = plane[mirrored(y + shift, plane.rows)];
            for (int term = 0; term < lines.rows; ++term) {
                float* line = lines[term] + radius;
                HWY_DYNAMIC_DISPATCH(weighted_sum)(neighbours, terms[term].taps, line, plane.cols);
                for (int beyond = 1; beyond <= radius; ++beyond) {
                    for (const int x : {-beyond, plane.cols - 1 + beyond}) line[x] = line[mirrored(x, plane.cols)];
                }
            }
            HWY_DYNAMIC_DISPATCH(weighted_sum)(shifted_lines, weights, result[y], plane.cols);
        }
    };
    constexpr int stripes = 16;
    cv::parallel_for_(cv::Range(0, (plane.rows - rows.first + rows.step - 1) / rows.step), filter, stripes);
    return result;
}

}  // namespace bracket
#endif
