#pragma once

#include <opencv2/core/mat.hpp>

#include <vector>

namespace bracket {

/// A filter that is `weight` times the outer product of an odd number of `taps` with themselves.
struct SeparableTerm {
    std::vector<float> taps;
    float weight = 1;
};

/// Every `step`th row, from `first`.
struct Rows {
    int first = 0;
    int step = 1;
};

/// Applies the sum of these filters, all of one length, to a plane that is mirrored at its edges. Only `rows` of the
/// result are set, since a Bayer mosaic takes red and blue from every other one.
cv::Mat1f filter_separably(const cv::Mat1f& plane, const std::vector<SeparableTerm>& terms, Rows rows = {});

}  // namespace bracket
