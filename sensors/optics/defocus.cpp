#include "sensors/optics/defocus.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>

namespace bracket {
namespace {

constexpr double sharp_px = 0.5;
constexpr int most_layers = 16;

cv::Mat1f blur_by_disc(const cv::Mat1f& plane, double diameter_px) {
    // A disc of twice the picture's size already makes it flat.
    const double radius = std::min({std::abs(diameter_px) / 2, std::hypot(plane.cols, plane.rows), 500.0});
    if (2 * radius < sharp_px) return plane.clone();
    const int reach = cvCeil(radius);
    cv::Mat1f disc((2 * reach) + 1, (2 * reach) + 1);
    for (int y = 0; y < disc.rows; ++y) {
        for (int x = 0; x < disc.cols; ++x)
            disc(y, x) = static_cast<float>(std::clamp(radius + 0.5 - std::hypot(x - reach, y - reach), 0.0, 1.0));
    }
    cv::Mat1f blurred;
    cv::filter2D(plane, blurred, CV_32F, disc / cv::sum(disc)[0]);
    return blurred;
}

}  // namespace

cv::Mat1f confusion_at_f1_um(const cv::Mat1f& depth_m, double focus_m, double focal_length_mm) {
    // The thin lens: c = (1 - s/d)·f² / (N·(s - f)). It is written to hold for infinite depths too.
    const double focal_m = focal_length_mm / 1000;
    const double focus = std::min(focus_m, 1e9);
    const double scale_um = 1e6 * focal_m * focal_m / (focus - focal_m);
    cv::Mat1f diameters(depth_m.size());
    std::ranges::transform(depth_m, diameters[0],
                           [&](float depth) { return static_cast<float>(scale_um * (1 - (focus / depth))); });
    return diameters;
}

cv::Mat1f defocus(const cv::Mat1f& plane, const cv::Mat1f& diameters_px) {
    double nearest = 0;
    double farthest = 0;
    cv::minMaxLoc(diameters_px, &nearest, &farthest);
    if (std::max(-nearest, farthest) < sharp_px) return plane;
    if (farthest - nearest < sharp_px) return blur_by_disc(plane, (nearest + farthest) / 2);

    // One layer is exactly in focus. They are even in the square root of the diameter, and so finest near it.
    const auto root = [](double diameter) { return std::copysign(std::sqrt(std::abs(diameter)), diameter); };
    const double step = std::max((root(farthest) - root(nearest)) / most_layers, 0.35);
    cv::Mat1f diameters;
    cv::resize(diameters_px, diameters, plane.size(), 0, 0, cv::INTER_NEAREST);
    cv::Mat_<std::int16_t> layers(plane.size());
    std::ranges::transform(diameters, layers[0],
                           [&](float diameter) { return cv::saturate_cast<std::int16_t>(root(diameter) / step); });

    cv::Mat1f light = cv::Mat1f::zeros(plane.size());
    cv::Mat1f cover = cv::Mat1f::zeros(plane.size());
    for (int layer = cvRound(root(farthest) / step); layer >= cvRound(root(nearest) / step); --layer) {
        const cv::Mat1b mask = layers == layer;
        std::vector<int> rows;
        for (int y = 0; y < mask.rows; ++y) {
            if (cv::hasNonZero(mask.row(y))) rows.push_back(y);
        }
        if (rows.empty()) continue;
        const double diameter_px = cv::mean(diameters, mask)[0];
        const int reach = cvCeil(std::min(std::abs(diameter_px) / 2, 500.0)) + 1;
        const auto area = cv::Rect(cv::Point(0, rows.front() - reach), cv::Point(plane.cols, rows.back() + reach + 1)) &
                          cv::Rect({}, plane.size());
        cv::Mat1f opacity;
        mask(area).convertTo(opacity, CV_32F, 1.0 / 255);
        const auto spread_light = blur_by_disc(plane(area).mul(opacity), diameter_px);
        const auto spread_opacity = blur_by_disc(opacity, diameter_px);
        cv::add(light(area).mul(1 - spread_opacity), spread_light, light(area));
        cv::add(cover(area).mul(1 - spread_opacity), spread_opacity, cover(area));
    }
    // What a blurred edge uncovers is unknown, so the light that is there is scaled up to fill it.
    cv::divide(light, cv::max(cv::Mat(cover), 1e-6), light);
    return light;
}

}  // namespace bracket
