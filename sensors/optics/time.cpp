#include "sensors/optics/time.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <cmath>
#include <numbers>

namespace bracket {
namespace {

constexpr double still_px = 0.05;

cv::Mat1f sample(const cv::Mat1f& plane, const cv::Matx23d& to_source) {
    cv::Mat1f moved;
    cv::warpAffine(plane, moved, to_source, plane.size(), cv::INTER_LINEAR | cv::WARP_INVERSE_MAP,
                   cv::BORDER_REPLICATE);
    return moved;
}

/// Each pixel of the kernel gets the part of the line that runs through it.
cv::Mat1f line_kernel(const cv::Vec2d& travel_px) {
    constexpr int points = 4096;
    const cv::Point reach(cvCeil(std::abs(travel_px[0]) / 2), cvCeil(std::abs(travel_px[1]) / 2));
    cv::Mat1f kernel = cv::Mat1f::zeros((2 * reach.y) + 1, (2 * reach.x) + 1);
    for (int point = 0; point < points; ++point) {
        const cv::Vec2d offset = travel_px * (((point + 0.5) / points) - 0.5);
        kernel(reach.y + cvRound(offset[1]), reach.x + cvRound(offset[0])) += 1.F / points;
    }
    return kernel;
}

}  // namespace

cv::Mat1f smear(const cv::Mat1f& plane, cv::Vec2d travel_px) {
    constexpr double longest_kernel_px = 32;
    const double length_px = cv::norm(travel_px);
    if (length_px < still_px) return plane;
    cv::Mat1f smeared;
    if (length_px <= longest_kernel_px) {
        cv::filter2D(plane, smeared, CV_32F, line_kernel(travel_px), {-1, -1}, 0, cv::BORDER_REPLICATE);
        return smeared;
    }
    // A streak is the mean of its two halves, so the cost grows only with the logarithm of its length.
    const auto half = smear(plane, travel_px / 2);
    const auto shifted = [&](double share) {
        return sample(half, {1, 0, share * travel_px[0], 0, 1, share * travel_px[1]});
    };
    cv::addWeighted(shifted(-0.25), 0.5, shifted(0.25), 0.5, 0, smeared);
    return smeared;
}

cv::Mat1f skew(const cv::Mat1f& plane, cv::Vec2d travel_px_per_row) {
    if (cv::norm(travel_px_per_row) * plane.rows < still_px) return plane;
    const double middle = (plane.rows - 1) / 2.0;
    const double across = travel_px_per_row[0];
    const double down = travel_px_per_row[1];
    return sample(plane, {1, -across, across * middle, 0, 1 - down, down * middle});
}

double flicker_gain(const Flicker& flicker, double start_s, double shutter_s) {
    const double radians_per_s = 2 * std::numbers::pi * 2 * flicker.mains_hz;
    const double half_turn = radians_per_s * shutter_s / 2;
    return 1 + (flicker.depth * std::sin(half_turn) / half_turn * std::cos((radians_per_s * start_s) + half_turn));
}

}  // namespace bracket
