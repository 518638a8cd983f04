#include "sensors/optics/lens.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace bracket {
namespace {

using std::numbers::pi;

/// The modulation transfer of a perfect round aperture, at a frequency given as a fraction of its cut-off.
double airy_transfer(double frequency) {
    if (frequency >= 1) return 0;
    return 2 / pi * (std::acos(frequency) - (frequency * std::sqrt(1 - (frequency * frequency))));
}

/// The pattern is often narrower than a pixel, so sampling it would alias. Invert its transfer function instead.
cv::Mat1d point_spread(double cutoff_cycles_per_px, double gaussian_px) {
    const int radius = cvCeil(std::clamp((6 / cutoff_cycles_per_px) + (3 * gaussian_px), 4.0, 200.0));
    const int side = (2 * radius) + 1;
    // Both are even in each axis, so one quadrant is enough, with all but its first row and column counted twice.
    cv::Mat1d cosines(radius + 1, radius + 1);
    cv::Mat1d transfer(cosines.size());
    for (int row = 0; row <= radius; ++row) {
        for (int column = 0; column <= radius; ++column) {
            const double frequency = std::hypot(row, column) / side;
            cosines(row, column) = (column > 0 ? 2 : 1) * std::cos(2 * pi * row * column / side) / side;
            transfer(row, column) = airy_transfer(frequency / cutoff_cycles_per_px) *
                                    std::exp(-2 * std::pow(pi * gaussian_px * frequency, 2));
        }
    }
    const auto transform = [&](const cv::Mat1d& quadrant) { return cv::Mat(cosines * quadrant * cosines.t()); };
    // Cutting the transfer off at the Nyquist frequency rings, which would put dark fringes around a lamp. So take
    // turns to clip the kernel at zero and to restore its transfer, leaving that free only near the cut.
    const int held = cvFloor(0.35 * side);
    const cv::Rect band(0, 0, held + 1, held + 1);
    cv::Mat1d kernel = cv::max(transform(transfer), 0);
    for (int turn = 0; turn < 40 && side < 50; ++turn) {
        const cv::Mat1d spectrum = transform(kernel) * (side * side);
        transfer(band).copyTo(spectrum(band));
        kernel = cv::max(transform(spectrum), 0);
    }
    cv::Mat1d whole;
    cv::copyMakeBorder(kernel, whole, radius, 0, radius, 0, cv::BORDER_REFLECT_101);
    return whole;
}

/// A wide blur costs little at a resolution that is just enough for it.
cv::Mat1f halo(const cv::Mat1f& plane, double sigma_px, double surround) {
    const double shrink = std::max(sigma_px / 2, 1.0);
    cv::Mat1f small;
    cv::resize(plane, small, {cvCeil(plane.cols / shrink), cvCeil(plane.rows / shrink)}, 0, 0, cv::INTER_AREA);
    small -= surround;
    cv::GaussianBlur(small, small, {}, sigma_px * small.cols / plane.cols, sigma_px * small.rows / plane.rows,
                     cv::BORDER_CONSTANT);
    small += surround;
    cv::Mat1f large;
    cv::resize(small, large, plane.size());
    return large;
}

}  // namespace

void vignette(cv::Mat1f& plane, const Lens& lens, double pitch_um) {
    if (lens.vignetting == 0) return;
    // The fall-off is smooth, so it is computed at a few hundred points a side.
    const cv::Size grid(std::min(plane.cols, 256), std::min(plane.rows, 256));
    const double tangent_per_px = pitch_um / (1000 * lens.focal_length_mm);
    cv::Mat1f gain(grid);
    for (int y = 0; y < grid.height; ++y) {
        for (int x = 0; x < grid.width; ++x) {
            const double across = (((x + 0.5) / grid.width) - 0.5) * plane.cols * tangent_per_px;
            const double down = (((y + 0.5) / grid.height) - 0.5) * plane.rows * tangent_per_px;
            gain(y, x) = static_cast<float>(1 / (1 + (across * across) + (down * down)));  // cos²
        }
    }
    cv::pow(gain, 2 * lens.vignetting, gain);
    cv::resize(gain, gain, plane.size());
    cv::multiply(plane, gain, plane);
}

void add_glare(cv::Mat1f& plane, const Lens& lens, double pitch_um, double surround, double frame_mean) {
    double direct_share = 1 - lens.veiling_glare;
    for (const auto& bloom : lens.blooms) direct_share -= bloom.share;
    cv::Mat1f sum;
    plane.convertTo(sum, CV_32F, direct_share, lens.veiling_glare * frame_mean);
    for (const auto& bloom : lens.blooms)
        cv::scaleAdd(halo(plane, bloom.sigma_um / pitch_um, surround), bloom.share, sum, sum);
    plane = sum;
}

cv::Mat1f diffract(const cv::Mat1f& plane, double wavelength_um, double f_number, double gaussian_um, double pitch_um,
                   Rows rows) {
    // The kernel is symmetric, and a few of its eigenvectors make nearly all of it. Each is a separable filter.
    // What is left out must be small beside the kernel's weight, and stay unseen around the brightest point.
    double brightest = 0;
    cv::minMaxLoc(plane, nullptr, &brightest);
    const double tolerance = std::clamp(0.02 * cv::mean(plane)[0] / (brightest + 1e-30), 1e-9, 2e-3);
    const auto kernel = point_spread(pitch_um / (wavelength_um * f_number), gaussian_um / pitch_um);
    cv::Mat1d values;
    cv::Mat1d vectors;
    cv::eigen(kernel, values, vectors);
    std::vector<SeparableTerm> terms;
    double total = 0;
    for (int term = 0; term < kernel.rows; ++term) {
        if (std::abs(values(term)) * std::pow(cv::norm(vectors.row(term), cv::NORM_L1), 2) < tolerance) continue;
        terms.push_back({.taps = cv::Mat1f(vectors.row(term)), .weight = static_cast<float>(values(term))});
        total += values(term) * std::pow(cv::sum(vectors.row(term))[0], 2);
    }
    for (auto& term : terms) term.weight /= static_cast<float>(total);
    return filter_separably(plane, terms, rows);
}

}  // namespace bracket
