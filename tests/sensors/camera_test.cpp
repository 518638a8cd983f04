#include <catch2/generators/catch_generators.hpp>
#include <opencv2/core.hpp>

#include <numbers>

#include "sensors/camera/exposure_grid.hpp"
#include "sensors/camera/metering.hpp"
#include "sensors/camera/simulator.hpp"
#include "sensors/optics/lens.hpp"
#include "sensors/scene/rig.hpp"
#include "tests/support/support.hpp"

namespace bracket::test {
namespace {

CameraProfile eos_rp() { return CameraProfile::load(shipped("cameras/canon-eos-rp.toml")); }

/// An even patch of about 500 x 500 sensor pixels.
Scene patch(const cv::Vec3f& cd_m2) { return {.subject_cd_m2 = cv::Mat3f(8, 8, cd_m2), .frame_fraction = 0.01}; }

struct Green {
    double mean_dn = 0;  // Above black.
    double variance = 0;
    double count = 0;
};

Green green_of(double cd_m2, const Exposure& exposure, int binning = 1) {
    const auto raw =
        Simulator(eos_rp(), patch(cv::Vec3f::all(static_cast<float>(cd_m2))), binning).expose(exposure, Random(0));
    std::vector<double> values;
    for (int y = 0; y < raw.rows; ++y) {
        for (int x = 1 - (y % 2); x < raw.cols; x += 2) values.push_back(raw(y, x) - 512.0);
    }
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(values, mean, deviation);
    return {.mean_dn = mean[0], .variance = deviation[0] * deviation[0], .count = static_cast<double>(values.size())};
}

constexpr double full_scale_dn = 16383 - 512;

}  // namespace

TEST_CASE("By ISO 12232, f/16 at 1/100 s and ISO 100 meters 3,200 cd/m2 and saturates at 30,720") {
    const Exposure sunny{.iso = 100, .shutter_s = 0.01, .f_number = 16};
    CHECK_THAT(green_of(3200, sunny).mean_dn / full_scale_dn, WithinRel(3200.0 / 30720, 1e-3));
    CHECK_THAT(program_exposure(3200, eos_rp()).brightness(), WithinRel(sunny.brightness(), 1e-9));
    CHECK_THAT(green_of(4e4, sunny).mean_dn, WithinAbs(full_scale_dn, 5));
    // Metered grey develops to sRGB's 18% grey.
    const auto grey = cv::mean(Simulator(eos_rp(), patch(cv::Vec3f::all(3200)), 1).capture(sunny, Random(0)));
    for (int channel = 0; channel < 3; ++channel) CHECK_THAT(grey[channel], WithinAbs(118, 1.5));
}

TEST_CASE("Noise follows the photon transfer curve at any ISO and binning") {
    const double iso = GENERATE(100, 2000, 16000);
    const int binning = GENERATE(1, 3);
    const double share_of_full_scale = GENERATE(0.0, 0.002, 0.3);
    CAPTURE(iso, binning, share_of_full_scale);
    const Exposure exposure{.iso = iso, .shutter_s = 0.01, .f_number = 8};
    const auto green = green_of(share_of_full_scale * 120 / exposure.brightness(), exposure, binning);

    const double gain = full_scale_dn / 78000 * iso / 100;
    const double variance =
        (((gain * share_of_full_scale * full_scale_dn) + std::pow(3.7 * gain, 2) + (7.8 * 7.8)) / (binning * binning)) +
        (1.0 / 12);
    // Four standard errors.
    CHECK_THAT(green.mean_dn, WithinAbs(share_of_full_scale * full_scale_dn, 4 * std::sqrt(variance / green.count)));
    CHECK_THAT(green.variance, WithinRel(variance, 4 * std::sqrt(2 / green.count)));
}

TEST_CASE("Diffraction has the transfer function of a round aperture") {
    // At half the cut-off frequency, 1/(wavelength x N), the modulation is 0.391.
    constexpr double period_px = 16;
    const cv::Mat3f waves(64, 512);
    for (int x = 0; x < waves.cols; ++x) waves.col(x).setTo(1 + std::cos(2 * std::numbers::pi * x / period_px));
    const auto blurred = diffract(waves, 16, 2 * 0.54 * 16 / period_px);
    CHECK_THAT((blurred(32, 256)[1] - blurred(32, 264)[1]) / 2, WithinAbs(0.391, 0.005));
    CHECK_THAT((blurred(32, 256)[1] + blurred(32, 264)[1]) / 2, WithinAbs(1, 1e-4));
    CHECK(blurred(32, 256)[0] < blurred(32, 256)[2]);  // Red spreads more than blue.
}

TEST_CASE("Each primary develops to itself, and a blown highlight to white") {
    const Exposure exposure{.iso = 100, .shutter_s = 0.01, .f_number = 16};
    for (int primary = 0; primary < 3; ++primary) {
        cv::Vec3f light;
        light[primary] = 3200;
        const auto colour = cv::mean(Simulator(eos_rp(), patch(light), 2).capture(exposure, Random(0)));
        for (int channel = 0; channel < 3; ++channel)
            CHECK_THAT(colour[channel], WithinAbs(channel == primary ? 118 : 0, 2));
    }
    const auto blown = Simulator(eos_rp(), patch(cv::Vec3f::all(1e7)), 2).capture(exposure, Random(0));
    CHECK(cv::countNonZero(blown.reshape(1) != 255) == 0);
}

TEST_CASE("The same noise key gives the same frame, and another gives another") {
    Simulator simulator(eos_rp(), patch(cv::Vec3f::all(50)), 4);
    const auto frame = [&](int seed) {
        return simulator.expose({.iso = 2000, .shutter_s = 0.01, .f_number = 9}, Random(seed));
    };
    CHECK(cv::norm(frame(1), frame(1)) == 0);
    CHECK(cv::norm(frame(1), frame(2)) > 0);
}

TEST_CASE("On es-screen, auto-exposure overexposes because it meters the dark room") {
    const auto rig = Rig::load(shipped("rigs/es-screen.toml"));
    const auto stops = [&](int grey, const char* light, Metering metering) {
        const auto scene = rig.stage(Image(30, 40, cv::Vec3b::all(grey)), rig.light(light));
        return std::log2(Simulator(eos_rp(), scene, rig.binning).meter(metering).brightness());
    };
    // On the real rig, ResNet-50's accuracy is at its best from -4.3 to -1.3 stops of ISO·t/N². Under auto-exposure
    // it is what the grid gives between 1.7 and 3.4, and lower with the lamps off. Grey 138 is a typical photograph's
    // mean.
    CHECK_THAT(stops(138, "l1", Metering::spot), WithinAbs(-2.8, 1.5));
    CHECK_THAT(stops(138, "l1", Metering::average), WithinAbs(2.55, 0.85));
    CHECK_THAT(stops(138, "l5", Metering::average), WithinAbs(2.55, 0.85));
    CHECK(stops(138, "l5", Metering::average) > stops(138, "l1", Metering::average));
    CHECK(std::isfinite(stops(0, "l5", Metering::average)));
}

TEST_CASE("The program line stays within the camera's limits, and is exact where it can be") {
    const auto camera = eos_rp();
    for (int stops = -30; stops <= 30; ++stops) {
        const auto exposure = program_exposure(std::exp2(stops), camera);
        CHECK_NOTHROW(camera.check(exposure));
        if (stops >= -10 && stops <= 17) CHECK_THAT(exposure.brightness() * std::exp2(stops), WithinRel(12.5, 1e-9));
    }
    CHECK_THROWS_WITH(camera.check({.iso = 50, .shutter_s = 0.01, .f_number = 8}),
                      ContainsSubstring("ISO speeds from 100"));
}

TEST_CASE("The default grid is that of ImageNet-ES") {
    const auto grid = ExposureGrid{}.all();
    REQUIRE(grid.size() == 27);
    CHECK(grid[18] == Exposure{.iso = 250, .shutter_s = 0.25, .f_number = 16});
    CHECK(grid[5] == Exposure{.iso = 16000, .shutter_s = 1.0 / 60, .f_number = 5});
}

}  // namespace bracket::test
