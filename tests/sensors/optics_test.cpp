// The optics against theory, measured on RAW frames of the whole chain.

#include <boost/math/special_functions/bessel.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <opencv2/imgproc.hpp>

#include <complex>
#include <numbers>

#include "tests/support/cameras.hpp"

namespace bracket::test {
namespace {

using std::numbers::pi;

constexpr Exposure usual{.iso = 100, .shutter_s = 0.01, .f_number = 4};

cv::Mat1f shoot(const CameraProfile& camera, const Scene& scene, const Exposure& exposure = usual, int seed = 0) {
    return shares_of(Simulator(camera, scene).expose(exposure, Random(seed)));
}

constexpr double edge_slope = 1.0 / 12;

/// An edge that leans a little from the vertical, drawn at eight times the sensor's resolution.
cv::Mat1f slanted_edge(int side_px) {
    cv::Mat1f edge(8 * side_px, 8 * side_px);
    for (int y = 0; y < edge.rows; ++y) {
        for (int x = 0; x < edge.cols; ++x) {
            const double offset = x + 0.5 - (edge.cols / 2.0) - (edge_slope * (y + 0.5 - (edge.rows / 2.0)));
            edge(y, x) = static_cast<float>(0.1 + (0.7 * std::clamp(offset + 0.5, 0.0, 1.0)));
        }
    }
    return edge;
}

/// As in ISO 12233: the rows sample the edge at many phases, and its derivative's spectrum is the transfer function.
double modulation(const cv::Mat1f& frame, double cycles_per_px) {
    std::complex<double> spectrum;
    double step = 0;
    for (int y = (frame.rows / 2) - 24; y < (frame.rows / 2) + 24; ++y) {
        for (int x = 1; x < frame.cols; ++x) {
            const double offset = (x - (edge_slope * y)) / std::hypot(1, edge_slope);
            spectrum += std::polar<double>(1, 2 * pi * cycles_per_px * offset) *
                        static_cast<double>(frame(y, x) - frame(y, x - 1));
            step += frame(y, x) - frame(y, x - 1);
        }
    }
    // The pixel's area and the difference of two pixels each blur by a box one pixel wide.
    return std::abs(spectrum) / step / std::pow(std::sin(pi * cycles_per_px) / (pi * cycles_per_px), 2);
}

double airy(double share_of_cutoff) {
    return share_of_cutoff >= 1 ? 0
                                : 2 / pi *
                                      (std::acos(share_of_cutoff) -
                                       (share_of_cutoff * std::sqrt(1 - (share_of_cutoff * share_of_cutoff))));
}

/// The centre and the covariance of what stands above the background.
struct Spot {
    cv::Vec2d centre;
    cv::Matx22d spread;
};

Spot spot_in(const cv::Mat1f& frame) {
    double total = 0;
    Spot spot;
    for (int y = 0; y < frame.rows; ++y) {
        for (int x = 0; x < frame.cols; ++x) {
            const cv::Vec2d place(x, y);
            total += frame(y, x);
            spot.centre += frame(y, x) * place;
            spot.spread += frame(y, x) * (place * place.t());
        }
    }
    spot.centre /= total;
    spot.spread = (spot.spread * (1 / total)) - (spot.centre * spot.centre.t());
    return spot;
}

}  // namespace

TEST_CASE("A slanted edge has the MTF of diffraction") {
    const auto [f_number, pitch_um] = GENERATE(table<double, double>({{5, 5.75}, {16, 5.75}, {8, 1.55}, {22, 1.55}}));
    const Exposure exposure{.iso = 100, .shutter_s = 0.01, .f_number = f_number};
    const auto frame = shoot(noiseless({192, 192}, pitch_um), grey_scene(slanted_edge(192), exposure), exposure);
    for (const double cycles_per_px : {0.03, 0.06, 0.1, 0.2, 0.3}) {
        CAPTURE(f_number, pitch_um, cycles_per_px);
        CHECK_THAT(modulation(frame, cycles_per_px), WithinAbs(airy(cycles_per_px / pitch_um * 0.54 * f_number), 0.02));
    }
}

TEST_CASE("Diffraction only adds light around a lamp") {
    cv::Mat1f lamp(128, 128, 1.F);
    lamp(64, 64) = 1e5;
    for (const double pitch_um : {1.55, 3.45, 5.75, 20.0}) {
        for (const double f_number : {1.4, 4.0, 9.0, 22.0}) {
            double darkest = 0;
            cv::minMaxLoc(diffract(lamp, 0.54, f_number, 0, pitch_um), &darkest);
            CAPTURE(pitch_um, f_number);
            CHECK(darkest > 0.98);
        }
    }
}

TEST_CASE("A slanted edge out of focus has the MTF of the thin lens's disc") {
    const double depth_m = GENERATE(0.9, 1.06, 1.25);
    constexpr double pitch_um = 10;
    auto scene = grey_scene(slanted_edge(128), usual);
    scene.depth_m = cv::Mat1f(1, 1, static_cast<float>(depth_m));
    scene.focus_m = 1;
    const auto frame = shoot(noiseless({128, 128}, pitch_um), scene);
    const double diameter_px = std::abs(depth_m - 1) / depth_m * 0.05 * 0.05 / (4 * (1 - 0.05)) * 1e6 / pitch_um;
    for (const double share_of_first_zero : {0.25, 0.5, 0.75, 1.0}) {
        const double cycles_per_px = share_of_first_zero * 1.22 / diameter_px;
        const double phase = pi * diameter_px * cycles_per_px;
        CAPTURE(depth_m, diameter_px, share_of_first_zero);
        CHECK_THAT(modulation(frame, cycles_per_px),
                   WithinAbs(std::abs(2 * boost::math::cyl_bessel_j(1, phase) / phase) *
                                 airy(cycles_per_px / pitch_um * 0.54 * 4),
                             0.04));
    }
}

TEST_CASE("A blurred background does not spill over a sharp foreground, and an even scene stays even") {
    cv::Mat1f shares(64, 64, 0.1F);
    cv::Mat1f depth_m(64, 64, 1.F);
    depth_m.colRange(32, 64) = std::numeric_limits<double>::infinity();
    const auto with_depth = [&] {
        auto scene = grey_scene(shares, usual);
        scene.depth_m = depth_m;
        return shoot(noiseless({64, 64}, 40), scene);
    };
    CHECK(cv::norm(with_depth() - 0.1, cv::NORM_INF) < 1e-3);
    shares.colRange(32, 64) = 0.8;
    CHECK_THAT(with_depth()(32, 29), WithinAbs(0.1, 0.005));
    CHECK_THAT(with_depth()(32, 34), WithinAbs(0.8, 0.005));
}

TEST_CASE("Motion smears a point over focal length x angular speed x time") {
    const double shutter_s = GENERATE(0.01, 0.03, 0.2);
    const double direction_deg = GENERATE(0.0, 30.0, 90.0);
    const bool by_shake = GENERATE(false, true);
    const Exposure exposure{.iso = 100, .shutter_s = shutter_s, .f_number = 4};
    cv::Mat1f point(256, 256, 0.F);
    point(cv::Rect(127, 127, 2, 2)) = 0.9;
    auto scene = grey_scene(point, exposure);
    const auto camera = noiseless({256, 256}, 100);
    const auto still = spot_in(shoot(camera, scene, exposure));
    scene.motion = by_shake ? Motion{.shake_deg_s = 90} : Motion{.subject_deg_s = 90, .direction_deg = direction_deg};
    const auto added = spot_in(shoot(camera, scene, exposure, static_cast<int>(direction_deg))).spread - still.spread;

    // A line of length L has the variance L²/12.
    CAPTURE(shutter_s, direction_deg, by_shake);
    CHECK_THAT(std::sqrt(12 * cv::trace(added)), WithinAbs(50'000 * (pi / 2) * shutter_s / 100, 0.5));
    if (!by_shake)
        CHECK_THAT(
            std::remainder((std::atan2(2 * added(0, 1), added(0, 0) - added(1, 1)) * 90 / pi) - direction_deg, 180),
            WithinAbs(0, 2));
}

TEST_CASE("A rolling shutter leans a moving line") {
    const Exposure exposure{.iso = 100, .shutter_s = 0.001, .f_number = 4};
    cv::Mat1f line(100, 200, 0.F);
    line.colRange(99, 101) = 0.9;
    auto scene = grey_scene(line, exposure);
    scene.motion.subject_deg_s = 90;
    auto camera = noiseless({200, 100}, 100);
    camera.sensor.readout_s = 0.05;
    const auto frame = shoot(camera, scene, exposure);
    CHECK_THAT(spot_in(frame.row(90)).centre[0] - spot_in(frame.row(10)).centre[0],
               WithinAbs(50'000 * (pi / 2) / 100 * 0.05 * 0.8, 0.1));
}

TEST_CASE("Flicker makes bands, which vanish when the shutter is a whole number of periods") {
    auto camera = noiseless({8, 1000}, 5);
    camera.sensor.readout_s = 0.1;
    for (const double periods : {0.1, 0.5, 1.0, 1.5, 2.0, 7.0}) {
        const Exposure exposure{.iso = 100, .shutter_s = periods / 120, .f_number = 4};
        auto scene = grey_scene(cv::Mat1f(1000, 8, 0.5F), exposure);
        scene.flicker = {.depth = 0.6, .mains_hz = 60};
        const auto frame = shoot(camera, scene, exposure);
        // Twelve periods pass during the read-out.
        std::complex<double> band;
        for (int y = 0; y < frame.rows; ++y) band += std::polar<double>(frame(y, 4), 2 * pi * 12 * y / frame.rows);
        CAPTURE(periods);
        CHECK_THAT(2 * std::abs(band) / frame.rows,
                   WithinAbs(0.5 * 0.6 * std::abs(std::sin(pi * periods)) / (pi * periods), 1e-4));
        CHECK_THAT(cv::mean(frame)[0], WithinAbs(0.5, 1e-4));
    }
}

TEST_CASE("Vignetting goes as cos^4 of the field angle") {
    auto camera = noiseless({600, 400}, 60);
    camera.lens.vignetting = 1;
    const auto frame = shoot(camera, grey_scene(cv::Mat1f(400, 600, 0.5F), usual));
    CHECK_THAT(frame(200, 300), WithinRel(0.5, 1e-3));
    CHECK_THAT(frame(10, 10),
               WithinRel(0.5 * std::pow(std::cos(std::atan(std::hypot(289.5, 189.5) * 0.06 / 50)), 4), 2e-3));
}

TEST_CASE("Glare moves light and makes none") {
    auto camera = noiseless({200, 200}, 100);
    camera.lens.veiling_glare = 0.05;
    camera.lens.blooms = {{.share = 0.1, .sigma_um = 1000}};
    cv::Mat1f lamp(200, 200, 0.F);
    lamp.colRange(0, 100) = 0.8;
    const auto frame = shoot(camera, grey_scene(lamp, usual));
    CHECK_THAT(cv::mean(frame)[0], WithinRel(0.4, 1e-3));
    CHECK_THAT(frame(100, 150), WithinAbs(0.05 * 0.4, 1e-4));
    // 9.5 pixels from the edge, a Gaussian of 10 has 17.1% of its weight on the lit side.
    CHECK_THAT(frame(100, 109), WithinAbs((0.05 * 0.4) + (0.1 * 0.8 * 0.171), 1e-3));

    // Bright surroundings veil a black subject.
    auto backlit = grey_scene(cv::Mat1f(8, 8, 0.F), usual);
    backlit.frame_fraction = 0.5;
    backlit.surround_cd_m2 = 120 / usual.brightness();
    const auto veiled = shoot(camera, backlit);
    CHECK_THAT(veiled(veiled.rows / 2, veiled.cols / 2), WithinAbs(0.05 * 0.5, 1e-4));
}

TEST_CASE("A sum of separable filters equals OpenCV's, at any size and on chosen rows") {
    cv::RNG random(0);
    for (int trial = 0; trial < 30; ++trial) {
        cv::Mat1f plane(random.uniform(2, 12), random.uniform(2, 150));
        random.fill(plane, cv::RNG::UNIFORM, 0, 1);
        std::vector terms(random.uniform(1, 4),
                          SeparableTerm{.taps = std::vector<float>((2 * random.uniform(1, 9)) + 1)});
        cv::Mat1f expected = cv::Mat1f::zeros(plane.size());
        for (auto& [taps, weight] : terms) {
            random.fill(taps, cv::RNG::UNIFORM, -0.3, 0.3);
            weight = random.uniform(-1.F, 1.F);
            cv::Mat1f part;
            cv::sepFilter2D(plane, part, CV_32F, taps, taps);
            expected += weight * part;
        }
        const Rows rows{.first = trial % 2, .step = 1 + (trial % 3)};
        const auto found = filter_separably(plane, terms, rows);
        for (int y = rows.first; y < plane.rows; y += rows.step)
            CHECK(cv::norm(found.row(y), expected.row(y), cv::NORM_INF) < 1e-5);
    }
}

}  // namespace bracket::test
