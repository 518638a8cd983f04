#include "core/encode/resample.hpp"

#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/encode/mix_rows.hpp"

namespace bracket {
namespace {

double kernel(Filter filter, double offset) {
    const double u = std::abs(offset);
    if (filter == Filter::bilinear) return std::max(0.0, 1 - u);
    if (u < 1) return (((1.5 * u) - 2.5) * u * u) + 1;
    return u < 2 ? (((((u - 5) * u) + 8) * u) - 4) * -0.5 : 0;
}

}  // namespace

Footprints::Footprints(int input_size, int output_size, Filter filter, cv::Range keep) {
    const double step = static_cast<double>(input_size) / output_size;
    const double stretch = std::max(step, 1.0);
    const double radius = (filter == Filter::bilinear ? 1 : 2) * stretch;
    std::vector<double> shares;
    for (int output = keep.start; output < keep.end; ++output) {
        const double centre = (output + 0.5) * step;
        const int first = std::max(0, cvFloor(centre - radius + 0.5));
        const int end = std::min(input_size, cvFloor(centre + radius + 0.5));
        shares.clear();
        for (int input = first; input < end; ++input)
            shares.push_back(kernel(filter, (input - centre + 0.5) / stretch));
        const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
        for (const double share : shares)
            weights.push_back(static_cast<int>(std::lround(share / total * (1 << weight_bits))));
        firsts.push_back(first);
        starts.push_back(static_cast<int>(weights.size()));
    }
}

Image resample(const Image& image, cv::Size size, Filter filter, cv::Rect keep) {
    const Footprints columns(image.cols, size.width, filter, {keep.x, keep.br().x});
    const Footprints rows(image.rows, size.height, filter, {keep.y, keep.br().y});
    // The horizontal pass comes first, and is rounded to 8 bits before the vertical one.
    return mix_rows(mix_columns(image(rows.span(), columns.span()), columns), rows);
}

}  // namespace bracket
