#include "core/encode/resample.hpp"

#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace bracket {
namespace {

constexpr int weight_bits = 22;

double kernel(Filter filter, double offset) {
    const double u = std::abs(offset);
    if (filter == Filter::bilinear) return std::max(0.0, 1 - u);
    if (u < 1) return (((1.5 * u) - 2.5) * u * u) + 1;
    return u < 2 ? (((((u - 5) * u) + 8) * u) - 4) * -0.5 : 0;
}

/// The input pixels that make one output pixel.
struct Footprint {
    int first = 0;
    std::vector<int> weights;
};

std::vector<Footprint> footprints(int input_size, int output_size, Filter filter, int first_output, int outputs) {
    const double step = static_cast<double>(input_size) / output_size;
    const double stretch = std::max(step, 1.0);
    const double radius = (filter == Filter::bilinear ? 1 : 2) * stretch;
    std::vector<Footprint> all(outputs);
    std::vector<double> weights;
    for (int output = 0; output < outputs; ++output) {
        const double centre = (first_output + output + 0.5) * step;
        const int first = std::max(0, cvFloor(centre - radius + 0.5));
        const int end = std::min(input_size, cvFloor(centre + radius + 0.5));
        weights.clear();
        for (int input = first; input < end; ++input)
            weights.push_back(kernel(filter, (input - centre + 0.5) / stretch));
        const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
        all[output].first = first;
        for (const double weight : weights)
            all[output].weights.push_back(static_cast<int>(std::lround(weight / total * (1 << weight_bits))));
    }
    return all;
}

/// Each output row is a weighted sum of whole input rows, a loop that the compiler vectorises.
Image mix_rows(const Image& image, const std::vector<Footprint>& rows, int first_row_of_image) {
    Image mixed(static_cast<int>(rows.size()), image.cols);
    const int bytes = 3 * image.cols;
    std::vector<int> sums(bytes);
    for (int y = 0; y < mixed.rows; ++y) {
        std::ranges::fill(sums, 1 << (weight_bits - 1));
        int input_row = rows[y].first - first_row_of_image;
        for (const int weight : rows[y].weights) {
            const auto* input = image.ptr<std::uint8_t>(input_row++);
            for (int byte = 0; byte < bytes; ++byte) sums[byte] += weight * input[byte];
        }
        std::ranges::transform(sums, mixed.ptr<std::uint8_t>(y),
                               [](int sum) { return std::clamp(sum >> weight_bits, 0, 255); });
    }
    return mixed;
}

Image transposed(const Image& image) {
    Image result;
    cv::transpose(image, result);
    return result;
}

}  // namespace

Image resample(const Image& image, cv::Size size, Filter filter, cv::Rect keep) {
    const auto columns = footprints(image.cols, size.width, filter, keep.x, keep.width);
    const auto rows = footprints(image.rows, size.height, filter, keep.y, keep.height);
    const auto span = [](const std::vector<Footprint>& all) {
        return cv::Range(all.front().first, all.back().first + static_cast<int>(all.back().weights.size()));
    };
    // The horizontal pass comes first, and is rounded to 8 bits before the vertical one.
    const auto narrowed = mix_rows(transposed(image(span(rows), span(columns))), columns, columns.front().first);
    return mix_rows(transposed(narrowed), rows, rows.front().first);
}

}  // namespace bracket
