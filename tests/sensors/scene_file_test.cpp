#include <ImfFrameBuffer.h>
#include <ImfRgbaFile.h>
#include <catch2/generators/catch_generators.hpp>

#include <format>

#include "core/results/score.hpp"
#include "sensors/io/raw.hpp"
#include "tests/support/cameras.hpp"
#include "tests/support/tensors.hpp"

namespace bracket::test {
namespace {

Tensor values_of(const cv::Mat& pixels) {
    const auto dense = pixels.clone();
    return from_bytes({dense.ptr<char>(), dense.total() * dense.elemSize()}, {dense.rows, dense.cols, dense.channels()},
                      at::kFloat);
}

/// Relative to each pixel's largest channel.
double error_of(const LinearImage& image, const Tensor& expected) {
    return ((values_of(image.rgb) - expected).abs() / (expected.amax(2, true) + 1e-9)).max().item<double>();
}

}  // namespace

TEST_CASE("An HDR picture reads the same from every format") {
    const auto folder = oracle("scenes");
    const auto expected = load(folder / "expected.safetensors");
    const auto& rgb = expected.at("rgb");
    for (const auto* name : {"plain.exr", "tiled.exr", "picture.pfm", "float.tiff", "alpha.tiff"})
        CHECK(error_of(read_linear_image(folder / name), rgb) == 0);
    CHECK(error_of(read_linear_image(folder / "xyz.exr"), rgb) < 1e-3);
    CHECK(error_of(read_linear_image(folder / "radiance.hdr"), rgb) < 1.0 / 128);
    CHECK(error_of(read_linear_image(folder / "windows.exr"), expected.at("shifted")) == 0);
    CHECK(error_of(read_linear_image(folder / "grey.exr"), rgb.slice(2, 1, 2).expand({-1, -1, 3})) == 0);

    for (const auto* name : {"plain.exr", "picture.pfm"})
        CHECK(distance(values_of(read_linear_image(folder / name).depth_m), expected.at("depth")) == 0);

    CHECK_THAT(read_linear_image(folder / "sixteen.tiff", TiffEncoding::linear).rgb(0, 0)[0], WithinAbs(0.5, 1e-4));
    CHECK_THAT(read_linear_image(folder / "sixteen.tiff", TiffEncoding::srgb).rgb(0, 0)[0], WithinAbs(0.2140, 1e-4));
    CHECK_THROWS_WITH(read_linear_image(folder / "planar.tiff"), ContainsSubstring("separate colour planes"));
    CHECK_THROWS_WITH(is_depth_name("cat.depth.png"), ContainsSubstring("looks like a depth map"));
    CHECK(is_hdr_file(folder / "float.tiff"));
    CHECK_THROWS_WITH(read_linear_image(folder / "sixteen.tiff"), ContainsSubstring("sixteen_bit_tiff"));
}

TEST_CASE("An OpenEXR file of luminance and chroma gives its colour back") {
    const TemporaryFolder folder;
    {
        const Imath::Box2i window({-8, 4}, {23, 27});
        Imf::RgbaOutputFile file((folder / "chroma.exr").c_str(), Imf::Header(window, window), Imf::WRITE_YC);
        const std::vector<Imf::Rgba> pixels(32 * 24, {3.F, 1.5F, 0.5F});
        file.setFrameBuffer(Imf::ComputeBasePointer(pixels.data(), window), 1, 32);
        file.writePixels(24);
    }
    // The format keeps 7 bits of luminance and 5 of chroma.
    CHECK(error_of(read_linear_image(folder / "chroma.exr"), at::tensor({3.0, 1.5, 0.5}).expand({24, 32, 3})) <
          1.0 / 64);
}

TEST_CASE("Absolute luminance comes from the scenario, or else the file, or else the rig's assumption") {
    const auto folder = oracle("scenes");
    const auto white = [&](const char* name, const char* change) {
        return studio_of("canon-eos-rp", "free", {change}).rig.white_of(read_linear_image(folder / name));
    };
    CHECK(white("plain.exr", "rig.subject.white_cd_m2 = 7") == 7);
    CHECK(white("plain.exr", "rig.subject.assumed_white_cd_m2 = 7") == 250);
    CHECK(white("radiance.hdr", "rig.subject.assumed_white_cd_m2 = 7") == 179.0 / 8);
    CHECK(white("tiled.exr", "rig.subject.assumed_white_cd_m2 = 7") == 7);
}

TEST_CASE("Impossible light and truncated scenes are refused by name") {
    const auto folder = oracle("scenes");
    for (const auto* name : {"nan.exr", "infinite.exr", "negative.exr"})
        CHECK_THROWS_WITH(read_linear_image(folder / name), ContainsSubstring(name) && ContainsSubstring("(7, 5)"));
    const TemporaryFolder cut;
    must_run_bracket({"render", folder / "plain.exr", "--auto", "--set", "rig.subject.frame_fraction=0.001", "-o",
                      cut / "whole.dng"});
    for (const auto& file : {folder / "plain.exr", folder / "tiled.exr", folder / "picture.pfm",
                             folder / "radiance.hdr", folder / "float.tiff", cut / "whole.dng"}) {
        const auto bytes = read_file(file);
        const auto name = cut / ("cut" + file.extension().string());
        for (const double share : {0.0, 0.01, 0.5, 0.95}) {
            write_file(name, bytes.substr(0, static_cast<std::size_t>(share * static_cast<double>(bytes.size()))));
            CAPTURE(file, share);
            CHECK_THROWS_WITH(read_linear_image(name), ContainsSubstring(name.string()));
        }
    }
}

TEST_CASE("LibRaw reads a DNG back bit for bit, and develops it to the scene's colours and luminance") {
    auto camera = plain_eos_rp();
    camera.sensor.mosaic = GENERATE(Mosaic::rggb, Mosaic::grbg, Mosaic::gbrg, Mosaic::bggr, Mosaic::mono);
    const bool mono = camera.sensor.mosaic == Mosaic::mono;
    const cv::Vec3f colour = mono ? cv::Vec3f::all(60) : cv::Vec3f(90, 50, 20);
    const Exposure exposure{.iso = 400, .shutter_s = 1.0 / 60, .f_number = 5.6};
    Simulator simulator(camera, {.subject_cd_m2 = cv::Mat3f(4, 6, colour), .frame_fraction = 0.001});
    const auto raw = simulator.expose(exposure, Random(0));
    const TemporaryFolder folder;
    write_dng(folder / "frame.dng", raw, simulator.isp().neutral(raw), camera.name);

    const auto read = read_raw(folder / "frame.dng");
    REQUIRE(read.values.size() == raw.values.size());
    CHECK(cv::norm(read.values, raw.values) == 0);
    CHECK(read.mosaic == raw.mosaic);
    CHECK((read.black_dn == 512 && read.white_dn == 16383 && read.exposure.iso == 400));
    CHECK_THAT(read.exposure.shutter_s, WithinRel(1.0 / 60, 1e-6));
    CHECK_THAT(read.exposure.f_number, WithinRel(5.6, 1e-6));
    if (!mono) CHECK(cv::norm(read.xyz_to_camera - raw.xyz_to_camera) < 1e-5);

    const auto developed = read_linear_image(folder / "frame.dng");
    for (int channel = 0; channel < 3; ++channel)
        CHECK_THAT(cv::mean(developed.rgb)[channel] * developed.white_cd_m2.value_or(0),
                   WithinRel(colour[channel], 0.01F));
}

TEST_CASE("bracket calibrate recovers a camera from its DNG files within 3%") {
    const std::string name = GENERATE("canon-eos-rp", "sony-imx264", "raspberry-pi-imx477");
    const auto studio = studio_of(
        name, "free",
        {"camera.sensor.width_px = 1024", "camera.sensor.height_px = 1024", "camera.sensor.dark_current_e_s = 5"});
    const auto& truth = studio.camera.sensor;
    const TemporaryFolder folder;
    int shots = 0;
    const auto pair = [&](double share, double iso, double shutter_s) {
        const Exposure exposure{.iso = iso, .shutter_s = shutter_s, .f_number = 8};
        auto scene = grey_scene(cv::Mat1f(8, 8, static_cast<float>(share)), exposure);
        if (truth.readout_s > 0.05) scene.flicker = {.depth = 0.05, .mains_hz = 60};  // Bands, as from a mains lamp.
        Simulator simulator(studio.camera, scene);
        for (int shot = 0; shot < 2; ++shot, ++shots) {
            const auto raw = simulator.expose(exposure, Random(shots));
            write_dng(folder / std::format("frames/flats_and_darks/{}{}.DNG", shutter_s > 1 ? "dark" : "", shots), raw,
                      simulator.isp().neutral(raw), name);
        }
    };
    for (const double share : {0.05, 0.2, 0.4, 0.6, 0.9, 1.5}) pair(share, truth.base_iso, 0.01);
    const auto calibrate = [&] { return run_bracket({"calibrate", folder / "frames", "-o", folder / "mine.toml"}); };
    CHECK_THAT(calibrate().err, ContainsSubstring("no pair of dark frames"));
    pair(0, truth.base_iso, 0.001);
    pair(0, truth.base_iso, 4);
    pair(0, 8 * truth.base_iso, 0.001);
    if (name == "sony-imx264") pair(0, 52000, 0.001);  // These clip at 0.
    REQUIRE(calibrate().code == 0);

    const auto found = studio_of(folder / "mine.toml", "free").camera.sensor;
    const auto read_noise_e = [](const Sensor& sensor, double iso) {
        return std::hypot(sensor.read_noise_e, sensor.read_noise_dn / sensor.gain_dn_per_e(iso));
    };
    CAPTURE(name);
    CHECK_THAT(found.gain_dn_per_e(400), WithinRel(truth.gain_dn_per_e(400), 0.03));
    CHECK_THAT(found.full_well_e, WithinRel(truth.full_well_e, 0.03));
    CHECK_THAT(found.prnu, WithinRel(truth.prnu, 0.03));
    CHECK_THAT(found.dark_current_e_s, WithinRel(5, 0.03));
    for (const double gain : {1, 8})
        CHECK_THAT(read_noise_e(found, gain * truth.base_iso),
                   WithinRel(read_noise_e(truth, gain * truth.base_iso), 0.03));
    CHECK(found.mosaic == truth.mosaic);
}

TEST_CASE("Folders of HDR scenes run, and no one exposure suits them all") {
    const TemporaryFolder folder;
    must_run_bracket({"run", source_tree() / "scenarios/hdr.toml", "--out", folder.path()});
    std::map<std::string, Score> scores;
    for (const auto& run : read_results(folder / "results.h5").runs) scores[run.method] = score(run);
    CHECK(scores.at("mvp").scenes == 48);
    CHECK(scores.at("mvp").accuracy > scores.at("fixed").ci_high);
    CHECK_THAT(
        run_bracket({"run", source_tree() / "scenarios/hdr.toml", "--out", folder.path(), "--set", "data.kind=photos"})
            .err,
        ContainsSubstring("takes a simulated camera"));
}

}  // namespace bracket::test
