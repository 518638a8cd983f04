#include <catch2/generators/catch_generators.hpp>
#include <opencv2/imgproc.hpp>

#include <set>

#include "sensors/camera/exposure_grid.hpp"
#include "sensors/io/colour.hpp"
#include "tests/support/cameras.hpp"

namespace bracket::test {
namespace {

constexpr Exposure sunny{.iso = 100, .shutter_s = 0.01, .f_number = 16};

/// An even patch of about 500 x 500 sensor pixels.
Scene patch(const cv::Vec3f& cd_m2) { return {.subject_cd_m2 = cv::Mat3f(8, 8, cd_m2), .frame_fraction = 0.01}; }
Scene patch(double cd_m2) { return patch(cv::Vec3f::all(static_cast<float>(cd_m2))); }

cv::Mat1f green_of(const Raw& raw) {
    const auto shares = shares_of(raw);
    cv::Mat1f green(shares.rows, shares.cols / 2);
    for (int y = 0; y < green.rows; ++y) {
        for (int x = 0; x < green.cols; ++x)
            green(y, x) = shares(y, (2 * x) + (colour_at(raw.mosaic, y, 0) == 1 ? 0 : 1));
    }
    return green;
}

double level(const CameraProfile& camera, double cd_m2, const Exposure& exposure) {
    return cv::mean(green_of(Simulator(camera, patch(cd_m2)).expose(exposure, Random(0))))[0];
}

/// Every key that a profile or a rig can have, at a value where it acts.
const std::vector<std::pair<std::string, std::string>>& every_key() {
    static const std::vector<std::pair<std::string, std::string>> keys{
        {"camera.sensor.width_px", "300|280"},
        {"camera.sensor.height_px", "200|190"},
        {"camera.sensor.pixel_pitch_um", "20|25"},
        {"camera.sensor.mosaic", "rggb|gbrg"},
        {"camera.sensor.xyz_to_camera", "[1,0,0,0,1,0,0,0,1]|[1,0,0,0,1,0,0,0.2,1]"},
        {"camera.sensor.readout_s", "0.01|0.02"},
        {"camera.sensor.bits", "14|13"},
        {"camera.sensor.white_dn", "8000|7000"},
        {"camera.sensor.black_dn", "500|400"},
        {"camera.sensor.base_iso", "100|80"},
        {"camera.sensor.highest_analog_iso", "400|800"},
        {"camera.sensor.full_well_e", "5e4|4e4"},
        {"camera.sensor.read_noise_e", "4|8"},
        {"camera.sensor.read_noise_dn", "4|8"},
        {"camera.sensor.row_noise_dn", "1|2"},
        {"camera.sensor.dark_current_e_s", "100|200"},
        {"camera.sensor.prnu", "0.01|0.02"},
        {"camera.sensor.dsnu_e", "1|2"},
        {"camera.sensor.serial", "1|2"},
        {"camera.sensor.dual_gain.from_iso", "640|3200"},
        {"camera.sensor.dual_gain.read_noise_e", "2|3"},
        {"camera.sensor.dual_gain.full_well_e", "9000|300"},
        {"camera.lens.focal_length_mm", "20|25"},
        {"camera.lens.vignetting", "1|2"},
        {"camera.lens.veiling_glare", "0.02|0.04"},
        {"camera.lens.softness_um", "10|30"},
        {"camera.lens.bloom.wide.share", "0.02|0.05"},
        {"camera.lens.bloom.wide.sigma_um", "100|300"},
        {"camera.isp.auto_white_balance", "0.5|1"},
        {"camera.isp.tone_curve.contrast", "1.2|1.4"},
        {"camera.isp.tone_curve.mid_grey", "0.46|0.5"},
        {"camera.isp.denoise_levels", "10|30"},
        {"camera.isp.sharpen", "0.5|1"},
        {"camera.isp.sharpen_radius_px", "1|2"},
        {"camera.isp.jpeg_quality", "95|50"},
        {"camera.limits.iso", "[100,6400]|[50,6400]"},
        {"camera.limits.shutter", "[0.001,1]|[0.001,2]"},
        {"camera.limits.aperture", "[4,16]|[2,16]"},
        {"camera.auto_exposure.slowest_shutter", "0.02|0.04"},
        {"camera.auto_exposure.highest_iso", "3200|1600"},
        {"camera.auto_exposure.compensation_stops", "0|1"},
        {"rig.megapixels", "0.02|0.01"},
        {"rig.subject.white_cd_m2", "50|60"},
        {"rig.subject.frame_fraction", "0.5|0.6"},
        {"rig.subject.distance_m", "0.5|0.7"},
        {"rig.subject.depth_range_m", "0.2|0.4"},
        {"rig.subject.focus_m", "0.45|0.6"},
        {"rig.medium.gamma", "1.1|1.3"},
        {"rig.medium.black", "0.01|0.05"},
        {"rig.medium.tint", "[1,1,1]|[1,1,2]"},
        {"rig.medium.softness", "0.001|0.01"},
        {"rig.motion.subject_deg_s", "10|20"},
        {"rig.motion.direction_deg", "0|45"},
        {"rig.motion.shake_deg_s", "5|10"},
        {"rig.lights.own.level", "1|2"},
        {"rig.lights.own.reflected_cd_m2", "1|2"},
        {"rig.lights.own.surround_cd_m2", "10|20"},
        {"rig.lights.own.flicker_depth", "0.3|0.6"},
        {"rig.lights.own.mains_hz", "50|60"}};
    return keys;
}

void collect_keys(Setting& table, const std::string& prefix, std::set<std::string>& keys) {
    for (auto* item : table.items()) {
        if (item->is_table()) collect_keys(*item, prefix + item->key() + ".", keys);
        if (!item->is_table()) keys.insert(prefix + item->key());
    }
}

}  // namespace

TEST_CASE("By ISO 12232, f/16 at 1/100 s and ISO 100 meters 3,200 cd/m2 and saturates at 30,720") {
    CHECK_THAT(level(plain_eos_rp(), 3200, sunny), WithinRel(3200.0 / 30720, 1e-3));
    CHECK_THAT(level(plain_eos_rp(), 4e4, sunny), WithinAbs(1, 1e-3));
    CHECK_THAT(program_exposure(3200, plain_eos_rp()).brightness(), WithinRel(sunny.brightness(), 1e-9));
    // Metered grey develops to sRGB's 18% grey, with either tone curve.
    auto camera = plain_eos_rp();
    if (GENERATE(false, true)) camera.isp.tone_curve.reset();
    const auto grey = cv::mean(Simulator(camera, patch(3200)).capture(sunny, Random(0)));
    for (int channel = 0; channel < 3; ++channel) CHECK_THAT(grey[channel], WithinAbs(118, 1.5));
}

TEST_CASE("Reciprocity: exposures of equal ISO x t / N^2 give the same level") {
    for (const auto& exposure : {Exposure{100, 0.04, 8}, {400, 0.01, 8}, {100, 0.01, 4}, {6400, 0.0025, 16}}) {
        CHECK_THAT(level(plain_eos_rp(), 480, exposure), WithinRel(0.25, 1e-3));
    }
}

TEST_CASE("Temporal noise follows the photon transfer curve, dual gain and digital gain included") {
    const double iso = GENERATE(100, 2000, 16000);
    const double share = GENERATE(0.0, 0.002, 0.3);
    auto camera = plain_eos_rp();
    camera.sensor.row_noise_dn = camera.sensor.dark_current_e_s = 0;
    camera.sensor.dual_gain = {.from_iso = 640, .read_noise_e = 1.5, .full_well_e = 20000};
    camera.sensor.highest_analog_iso = 4000;
    const Exposure exposure{.iso = iso, .shutter_s = 0.01, .f_number = 8};
    Simulator simulator(camera, patch(share * 120 / exposure.brightness()));
    const cv::Mat1f difference_dn =
        (green_of(simulator.expose(exposure, Random(0))) - green_of(simulator.expose(exposure, Random(1)))) *
        (16383 - 512);

    const double gain = (16383 - 512) / 78000.0 * iso / 100;
    const double expected = (gain * share * (16383 - 512)) + std::pow(gain * (iso < 640 ? 3.7 : 1.5), 2) +
                            std::pow(7.8 * std::max(iso / 4000, 1.0), 2) + (1.0 / 12);
    CAPTURE(iso, share);
    CHECK_THAT(variance_of(difference_dn) / 2,
               WithinRel(expected, 4 * std::sqrt(2.0 / static_cast<double>(difference_dn.total()))));
}

TEST_CASE("Rendering at a lower resolution does not change the noise of a patch of the subject") {
    const auto* name = GENERATE("canon-eos-rp", "sony-imx264");
    const double share = GENERATE(0.0, 0.3);
    auto camera = studio_of(name, "free").camera;
    camera.lens = {};
    camera.sensor.width_px = camera.sensor.height_px = 1920;
    camera.sensor.mosaic = Mosaic::mono;
    const Exposure exposure{.iso = 250, .shutter_s = 0.01, .f_number = 8};
    const auto patch_variance = [&](int binning) {
        const double megapixels = std::pow(1.92 / binning, 2);
        auto shares =
            shares_of(Simulator(camera, grey_scene(cv::Mat1f(8, 8, static_cast<float>(share)), exposure), megapixels)
                          .expose(exposure, Random(binning)));
        REQUIRE(shares.cols == 1920 / binning);
        cv::resize(shares, shares, {160, 160}, 0, 0, cv::INTER_AREA);
        return variance_of(shares);
    };
    CAPTURE(name, share);
    const double native = patch_variance(1);
    for (const int binning : {2, 6})
        CHECK_THAT(patch_variance(binning), WithinRel(native, 4 * 2 / 160.0));  // Four standard errors.
}

TEST_CASE("Fixed patterns belong to the camera, and temporal noise to the shot") {
    auto camera = noiseless({256, 256}, 5);
    camera.sensor.prnu = 0.02;
    const auto frame = [&](int serial, int seed) {
        camera.sensor.serial = serial;
        return shares_of(Simulator(camera, grey_scene(cv::Mat1f(8, 8, 0.5F), sunny)).expose(sunny, Random(seed)));
    };
    CHECK_THAT(std::sqrt(variance_of(frame(0, 0))), WithinRel(0.01, 0.02));
    CHECK(cv::norm(frame(0, 0), frame(0, 0)) == 0);
    CHECK(cv::norm(frame(0, 0), frame(0, 1)) > 0);
    CHECK(std::sqrt(variance_of(frame(0, 0) - frame(0, 1))) < 1e-4);
    CHECK_THAT(std::sqrt(variance_of(frame(0, 0) - frame(1, 0))), WithinRel(0.01 * std::sqrt(2), 0.02));
}

TEST_CASE("Each primary develops to itself in all four Bayer phases, and a blown highlight to white") {
    auto camera = plain_eos_rp();
    camera.sensor.mosaic = GENERATE(Mosaic::rggb, Mosaic::grbg, Mosaic::gbrg, Mosaic::bggr);
    const auto name = mosaic_names().at(static_cast<int>(camera.sensor.mosaic));
    for (int primary = 0; primary < 3; ++primary) {
        cv::Vec3f light;
        light[primary] = 3200;
        Simulator simulator(camera, patch(light), 0.05);
        const auto colour = cv::mean(simulator.capture(sunny, Random(0)));
        for (int channel = 0; channel < 3; ++channel)
            CHECK_THAT(colour[channel], WithinAbs(channel == primary ? 118 : 0, 2));
        cv::Point brightest;
        cv::minMaxLoc(simulator.expose(sunny, Random(0)).values(cv::Rect(0, 0, 2, 2)), nullptr, nullptr, nullptr,
                      &brightest);
        CHECK(name.at((2 * brightest.y) + brightest.x) == "rgb"[primary]);
    }
    camera.isp.auto_white_balance = 1;
    if (GENERATE(false, true)) camera.sensor.dual_gain = {.from_iso = 100, .read_noise_e = 1, .full_well_e = 60000};
    CHECK(cv::countNonZero(Simulator(camera, patch(1e7), 0.05).capture(sunny, Random(0)).reshape(1) < 254) == 0);
}

TEST_CASE("The demosaic equals OpenCV's bilinear one") {
    auto camera = plain_eos_rp();
    camera.sensor.xyz_to_camera = srgb_to_xyz().inv();
    const Isp isp(camera.sensor, {});
    Raw raw{.values = cv::Mat1w(38, 70), .white_dn = 60000};
    cv::RNG(1).fill(raw.values, cv::RNG::UNIFORM, 0, 30000);
    cv::Mat3w theirs;
    cv::cvtColor(raw.values, theirs, cv::COLOR_BayerRGGB2RGB);
    const auto ours = isp.develop(raw, 1);
    for (int y = 1; y < ours.rows - 1; ++y) {
        for (int x = 3; x < 3 * (ours.cols - 1); ++x) {
            REQUIRE_THAT(
                ours.ptr<std::uint8_t>(y)[x],
                WithinAbs(255 * linear_to_srgb(theirs.ptr<std::uint16_t>(y)[x] / 60000.0 * 0.18 / metered_grey), 0.6));
        }
    }
}

TEST_CASE("Monochrome sees luminance, and grey world takes out a colour cast") {
    auto camera = plain_eos_rp();
    camera.isp.auto_white_balance = 1;
    const auto warm = cv::mean(Simulator(camera, patch({4500, 3200, 2000}), 0.05).capture(sunny, Random(0)));
    CHECK_THAT(warm[0], WithinAbs(warm[1], 1));
    CHECK_THAT(warm[2], WithinAbs(warm[1], 1));
    camera.sensor.mosaic = Mosaic::mono;
    const auto grey = cv::mean(Simulator(camera, patch({3200 / 0.2126F, 0, 0}), 0.05).capture(sunny, Random(0)));
    for (int channel = 0; channel < 3; ++channel) CHECK_THAT(grey[channel], WithinAbs(118, 1.5));
}

TEST_CASE("A frame is the same with any number of threads") {
    const auto studio =
        studio_of("raspberry-pi-imx477", "inspection", {"rig.motion.shake_deg_s = 1", "rig.megapixels = 1"});
    const auto frame = [&](int threads) {
        cv::setNumThreads(threads);
        return studio.point_at(reference("shapes/red_star/0.png"), "mains-50").capture({800, 0.013, 5}, Random(0));
    };
    CHECK(cv::norm(frame(4), frame(0)) == 0);
}

TEST_CASE("Each metering mode weighs the frame as it says") {
    const auto reading = [](double frame_fraction, double subject_cd_m2, double surround_cd_m2, Metering metering) {
        const Scene scene{.subject_cd_m2 = cv::Mat3f(20, 30, cv::Vec3f::all(static_cast<float>(subject_cd_m2))),
                          .frame_fraction = frame_fraction,
                          .surround_cd_m2 = surround_cd_m2};
        return LightMeter(scene, plain_eos_rp().sensor).read_cd_m2(metering);
    };
    for (const auto metering : {Metering::average, Metering::spot, Metering::centre_weighted})
        CHECK_THAT(reading(0.1, 50, 50, metering), WithinRel(50, 1e-4));
    CHECK_THAT(reading(0.1, 10, 1e4, Metering::average), WithinRel(1 + 9000, 1e-4));
    CHECK_THAT(reading(0.1, 10, 1e4, Metering::spot), WithinRel(10, 1e-4));
    CHECK_THAT(reading(0.009, 300, 0, Metering::spot), WithinRel(100, 1e-4));
    CHECK(reading(0.1, 100, 0, Metering::centre_weighted) > 2 * reading(0.1, 100, 0, Metering::average));

    Simulator simulator(
        plain_eos_rp(),
        {.subject_cd_m2 = cv::Mat3f(8, 8, cv::Vec3f::all(500)), .frame_fraction = 0.03, .surround_cd_m2 = 1});
    CHECK_THAT(cv::mean(green_of(simulator.expose(simulator.meter(Metering::highlight), Random(0))))[0],
               WithinRel(0.8, 1e-3));
    CHECK_THAT(simulator.meter(Metering::average, -1.5).brightness() / simulator.meter(Metering::average).brightness(),
               WithinRel(std::exp2(-1.5), 1e-9));
}

TEST_CASE("Auto-exposure errs as the real one does, because of what it meters") {
    const auto stops = [](const char* rig, const char* light, Metering metering) {
        const auto studio = studio_of("canon-eos-rp", rig);
        const LinearImage typical{.rgb = cv::Mat3f(30, 40, cv::Vec3f::all(0.25))};
        return std::log2(Simulator(studio.camera, studio.rig.stage(typical, studio.rig.light(light)), 0.01)
                             .meter(metering)
                             .brightness());
    };
    // On the real screen, ResNet-50's accuracy is at its best from -4.3 to -1.3 stops of ISO·t/N². Under auto-exposure
    // it is what the grid gives between 1.7 and 3.4.
    CHECK_THAT(stops("es-screen", "l1", Metering::spot), WithinAbs(-2.8, 1.5));
    CHECK_THAT(stops("es-screen", "l1", Metering::average), WithinAbs(2.55, 0.85));
    CHECK_THAT(stops("es-screen", "l5", Metering::average), WithinAbs(2.55, 0.85));
    // A third party's fits of ISO·t/N² to the auto shots of Diverse (nesl/ada_sensing).
    for (const auto& [light, real] :
         {std::pair{"l1", 1.03}, {"l2", 3.67}, {"l3", 1.91}, {"l4", 2.29}, {"l6", 5.93}, {"l7", 6.96}}) {
        CHECK_THAT(stops("es-print", light, Metering::average), WithinAbs(std::log2(real), 0.1));
    }
}

TEST_CASE("The program line stays within the camera's limits, and is exact where it can be") {
    const auto camera = studio_of(GENERATE("canon-eos-rp", "sony-imx264", "raspberry-pi-imx477"), "free").camera;
    for (int stops = -30; stops <= 30; ++stops) {
        const auto exposure = program_exposure(std::exp2(stops), camera);
        CHECK_NOTHROW(camera.check(exposure));
        if (stops >= -10 && stops <= 17) CHECK_THAT(exposure.brightness() * std::exp2(stops), WithinRel(12.5, 1e-9));
    }
    CHECK_NOTHROW(camera.check(program_exposure(0, camera)));
    CHECK_THROWS_WITH(camera.check({.iso = 50, .shutter_s = 0.01, .f_number = 8}),
                      ContainsSubstring("takes ISO speeds from"));
}

TEST_CASE("The default grid is that of ImageNet-ES, and every shipped camera takes it on every rig") {
    const auto grid = ExposureGrid{}.all();
    REQUIRE(grid.size() == 27);
    CHECK(grid[18] == Exposure{.iso = 250, .shutter_s = 0.25, .f_number = 16});
    CHECK(grid[5] == Exposure{.iso = 16000, .shutter_s = 1.0 / 60, .f_number = 5});
    for (const auto& camera : fs::directory_iterator(shipped("cameras"))) {
        for (const auto& rig : fs::directory_iterator(shipped("rigs"))) {
            const auto studio = studio_of(camera.path(), rig.path(), {"rig.megapixels = 0.005"});
            auto simulator = studio.point_at(reference("shapes/red_star/0.png"), studio.rig.lights.back().name);
            const auto brightness = [&](const Exposure& exposure) {
                return cv::mean(simulator.capture(exposure, Random(0)))[1];
            };
            CAPTURE(camera.path(), rig.path());
            CHECK(brightness(grid[2]) > brightness(grid[24]) + 50);
        }
    }
}

TEST_CASE("Every key of a profile and of a rig changes the output") {
    const TemporaryFolder folder;
    write_file(folder / "camera.toml", "name = 'every key'");
    const auto studio_with = [&](const std::string& changed) {
        std::vector<std::string> assignments;
        for (const auto& [key, values] : every_key()) {
            const auto bar = values.find('|');
            assignments.push_back(key + "=" + (key == changed ? values.substr(bar + 1) : values.substr(0, bar)));
        }
        // Fewer bits than the white level needs is an error, so bits are tried without one.
        if (changed.ends_with("bits"))
            std::erase_if(assignments, [](const auto& text) { return text.find("white_dn") != std::string::npos; });
        return studio_of(folder / "camera.toml", "free", assignments);
    };
    const auto output_with = [&](const std::string& changed) {
        auto simulator = studio_with(changed).point_at(reference("shapes/red_star/0.png"), "own");
        std::string output;
        for (const double iso : {200, 1600}) {
            const auto picture = simulator.capture({iso, 0.013, 4}, Random(0));
            output.append(picture.ptr<char>(), 3 * picture.total());
        }
        for (const double stops : {-12, -4, 0, 4, 12}) output += to_string(simulator.meter(Metering::average, stops));
        return std::hash<std::string>{}(output);
    };
    std::set<std::string> tried{"camera.name", "rig.subject.assumed_white_cd_m2",
                                "rig.subject.sixteen_bit_tiff"};  // The last two act on files.
    for (const auto& [key, values] : every_key()) {
        CAPTURE(key);
        CHECK(output_with(key) != output_with(key.ends_with("bits") ? "other bits" : ""));
        tried.insert(key);
    }
    write_file(folder / "resolved.toml", studio_with("").resolved);
    auto resolved = Setting::load(folder / "resolved.toml");
    std::set<std::string> all;
    collect_keys(resolved, "", all);
    CHECK(all == tried);
}

}  // namespace bracket::test
