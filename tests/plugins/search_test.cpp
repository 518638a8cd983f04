// The policies that predict exposures, on made-up cameras whose right answer is known from the exposure alone.

#include <bracket_testing.hpp>

#include <set>

#include "sensors/base/random.hpp"
#include "tests/support/tensors.hpp"

namespace bracket::test {
namespace {

/// A grey scene that gives the level 0.38 at the brightness `suited`, through a camera with this gamma.
void point_at_grey(FakeEpisode& episode, double suited, double gamma = 2.2) {
    episode.pixels_of = [=](const Frame& frame) {
        const double level = 0.38 * std::pow(frame.exposure.brightness() / suited, 1 / gamma);
        return at::full({8, 8, 3}, std::round(255 * std::min(level, 1.0)), at::kByte);
    };
}

double stops_off(const Exposure& exposure, double suited) {
    return std::abs(std::log2(exposure.brightness() / suited));
}

double shutter_time_s(const FakeEpisode& episode) {
    double total_s = 0;
    for (const auto& shot : episode.shots) total_s += shot.shutter_s;
    return total_s;
}

}  // namespace

TEST_CASE("The histogram rule finds a good exposure in a few shots, whatever the light and the camera's curve") {
    FakeEpisode episode;
    const LoadedPlugin probing(built_in_plugin("histogram"), episode, {"shutter_cost = 0"});
    const LoadedPlugin exhaustive(built_in_plugin("histogram"), episode, {"search = all"});
    Random random(0);
    constexpr int scenes = 300;
    double shots = 0;
    for (int scene = 0; scene < scenes; ++scene, episode.next()) {
        const double suited = std::exp2(random.uniform(-10, 7));
        const double gamma = random.uniform(1, 2.4);
        CAPTURE(suited, gamma);
        point_at_grey(episode, suited, gamma);
        const auto off = [&](const Exposure& exposure) { return stops_off(exposure, suited); };
        const double least_off = off(std::ranges::min(episode.exposures, {}, off));
        // A gamma of 2.4 has 0.62 of the slope that the search assumes, and the grid has gaps of 1.7 stops. That can
        // cost 1.7 x (1 / 0.62 - 1) stops.
        CHECK(off(probing.capture(episode).at(0).exposure) < least_off + 1.05);
        shots += static_cast<double>(episode.shots.size());
        CHECK(off(exhaustive.capture(episode).at(0).exposure) < least_off + 1);
        CHECK(episode.encoded.empty());
    }
    CHECK(shots / scenes < 4);
}

TEST_CASE("The search prefers a short shutter, and works with only the shutter known") {
    FakeEpisode episode;
    const LoadedPlugin histogram(built_in_plugin("histogram"), episode);
    point_at_grey(episode, Exposure{250, 0.25, 16}.brightness());
    CHECK(histogram.capture(episode).at(0).exposure == Exposure{16000, 0.001, 9});  // 0.3 stops darker

    episode.exposures.clear();
    for (const double shutter_s : {8.0, 2.0, 0.5, 0.125, 0.03125})
        episode.exposures.push_back({.shutter_s = shutter_s});
    episode.pixels_of = [](const Frame& frame) {
        return at::full({8, 8, 3}, std::min(97 * std::sqrt(frame.exposure.shutter_s / 0.125), 255.0), at::kByte);
    };
    CHECK(histogram.capture(episode).at(0).exposure.shutter_s == 0.125);
}

TEST_CASE("Fusion keeps detail in both the shadows and the highlights, in colour or not") {
    for (const double green : {1.0, 0.8}) {
        FakeEpisode episode;
        episode.exposures = {{100, 0.01, 4}, {100, 0.04, 4}, {100, 0.16, 4}};
        // Stripes of 2 to 1. Those on the left are 64 times as bright, so the middle shot clips them both.
        episode.pixels_of = [=](const Frame& frame) {
            const auto column = at::arange(128);
            const auto light = (1 + (63 * column.lt(64))) * (1 + column.div(2, "floor").remainder(2));
            const auto rgb = light.view({1, -1, 1}) * at::tensor({1.0, green, 1.0}) * (frame.exposure.shutter_s / 2);
            return (255 * rgb.clamp_max(1).pow(1 / 2.2)).expand({32, -1, -1}).to(at::kByte);
        };
        const auto contrast = [](const Tensor& pixels, int column) {
            return pixels[16][column + 2][0].item<int>() - pixels[16][column][0].item<int>();
        };
        const auto frames = LoadedPlugin(built_in_plugin("fusion"), episode).capture(episode);
        REQUIRE(frames.size() == 1);
        CHECK(episode.shots.size() == 3);
        const auto fused = episode.pixels(frames[0]);
        REQUIRE(contrast(episode.pixels_of({.exposure = episode.exposures[1]}), 32) == 0);
        const int in_shortest = contrast(episode.pixels_of({.exposure = episode.exposures[0]}), 32);
        CHECK(contrast(fused, 32) > 0.8 * in_shortest);
        CHECK(contrast(fused, 96) > contrast(episode.pixels_of({.exposure = episode.exposures[1]}), 96));
    }
}

TEST_CASE("Scout stops at two frames that agree, and never exceeds its shots, time and views") {
    FakeEpisode episode;
    episode.views_per_frame = 64;
    const LoadedPlugin scout(built_in_plugin("scout"), episode);
    const auto play = [&] {
        episode.next();
        return scout.predict(episode, scout.capture(episode));
    };
    const auto distinct_views = [&] {
        std::set<std::pair<int, int>> views;
        for (const auto& [frame, number] : episode.encoded) views.emplace(frame.index, number);
        return views.size();
    };
    episode.features_of = [](const View& /*view*/) { return at::tensor({0.0, 9.0, 0.0}); };
    CHECK(play().scores.argmax().item<int>() == 1);
    CHECK(distinct_views() == 2);
    CHECK(episode.logged.at("settled") == 1);

    // Each frame is sure, but they disagree.
    episode.features_of = [](const View& view) { return at::arange(3).eq(view.frame.index % 3) * 9.0; };
    play();
    CHECK(distinct_views() > 2);

    episode.features_of = [](const View& /*view*/) { return at::zeros({3}); };
    for (int stops = -16; stops <= 12; ++stops) {
        CAPTURE(stops);
        point_at_grey(episode, std::exp2(stops));
        play();
        CHECK(episode.logged.at("settled") == 0);
        CHECK(episode.shots.size() <= 8);
        CHECK(shutter_time_s(episode) <= 2.409 / 3);
        CHECK(distinct_views() <= 1728 / 50);
    }
}

TEST_CASE("Scout keeps the frames nearest the source, and weights each view by its confidence squared") {
    FakeEpisode episode;
    episode.views_per_frame = 1;
    episode.features_of = [](const View& view) {
        return (view.frame.exposure.iso == 250 ? at::tensor({0.8, 0.1, 0.1}) : at::tensor({0.1, 0.5, 0.4})).log();
    };
    // Noise takes a frame away from the source.
    episode.moments_of = [](const Views& views, const Taps& /*taps*/) {
        return Moments{.mean = at::zeros({1, 1}),
                       .variance = at::full({1, 1}, views.empty() ? 0 : views[0].frame.exposure.iso)};
    };
    const LoadedPlugin scout(built_in_plugin("scout"), episode, {"keep = 2"});
    const auto frames = scout.capture(episode);
    REQUIRE(frames.size() == 2);
    CHECK(frames[0].exposure.iso == 250);
    CHECK(frames[1].exposure.iso < 16000);

    const auto shares = scout.predict(episode, {frames[0], episode.shoot({2000, 0.001, 5})}).scores;
    CHECK_THAT(shares[0].item<double>(), WithinAbs(((0.64 * 0.8) + (0.25 * 0.1)) / 0.89, 1e-6));
}

}  // namespace bracket::test
