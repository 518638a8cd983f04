// The capture policies have no published code, so these cases are worked by hand from their definitions.

#include <bracket_testing.hpp>

#include <set>

#include "tests/support/tensors.hpp"

namespace bracket::test {
namespace {

std::vector<int> indices_of(const Frames& frames) {
    std::vector<int> indices(frames.size());
    std::ranges::transform(frames, indices.begin(), &Frame::index);
    return indices;
}

}  // namespace

TEST_CASE("Lens keeps the highest probability, not the highest logit, and the first of equals") {
    FakeEpisode episode;
    episode.features_of = [](const View& view) {
        const bool sure = view.frame.index == 7 || view.frame.index == 20;
        return sure ? at::tensor({0.0, 3.0, 0.0}) : at::tensor({9.0, 8.0, 0.0});
    };
    CHECK(indices_of(LoadedPlugin(built_in_plugin("lens"), episode).capture(episode)) == std::vector{7});
    CHECK(episode.shots == episode.exposures);
    CHECK(episode.encoded.size() == 27);
}

TEST_CASE("fixed counts exposures from 1, and random reaches every candidate") {
    FakeEpisode episode;
    CHECK(LoadedPlugin(built_in_plugin("fixed"), episode, {"exposure = 19"}).capture(episode).at(0).exposure ==
          Exposure{250, 0.25, 16});
    CHECK_THROWS_WITH(LoadedPlugin(built_in_plugin("fixed"), episode, {"exposure = 28"}), ContainsSubstring("only 27"));

    const LoadedPlugin random(built_in_plugin("random"), episode);
    std::set<std::string> drawn;
    for (int count = 0; count < 400; ++count, episode.next())
        drawn.insert(to_string(random.capture(episode).at(0).exposure));
    CHECK(drawn.size() == 27);
}

TEST_CASE("MVP ranks captures by the moments of their confident views") {
    FakeEpisode episode;
    episode.exposures.resize(4);
    // Views 1 and 3 are the confident ones, most of all in frame 0.
    episode.features_of = [](const View& view) {
        return at::tensor({(view.number % 2) * (5.0 - view.frame.index), 0.0, 0.0});
    };
    episode.moments_of = [](const Views& views, const Taps& taps) {
        REQUIRE(taps.layers == std::vector{1, 2, 3});
        if (views.empty()) return Moments{.mean = at::ones({3, 1}), .variance = at::ones({3, 1})};
        REQUIRE((views.size() == 2 && views[0].number == 1 && views[1].number == 3));
        // The squared distances from the source are 9, 4 + 4, 1 + 1 and 0 + 4.
        const auto index = views[0].frame.index;
        return Moments{.mean = at::full({3, 1}, std::array{4.0, 3.0, 0.0, 1.0}.at(index)),
                       .variance = at::full({3, 1}, std::array{1.0, 3.0, 2.0, 3.0}.at(index))};
    };
    const auto kept = [&](const char* rank) {
        episode.next();
        return indices_of(
            LoadedPlugin(built_in_plugin("mvp"), episode, {"alpha = 0.5", "keep = 3", rank}).capture(episode));
    };
    CHECK(kept("rank = affinity") == std::vector{2, 3, 1});
    CHECK(kept("rank = confidence") == std::vector{0, 1, 2});
}

TEST_CASE("MVP's most certain views vote, across its frames") {
    FakeEpisode episode;
    episode.views_per_frame = 2;
    // By rising entropy, the views pick class 2, class 0, class 0 and class 1.
    const auto logits = at::tensor({1.0, 0.0, 0.9, 0.0, 0.0, 9.0, 1.0, 0.0, 0.8, 0.0, 0.1, 0.0}).view({2, 2, 3});
    episode.features_of = [&](const View& view) { return logits[view.frame.index][view.number]; };
    const Frames frames{episode.shoot_auto(), episode.shoot_auto()};
    const auto votes = [&](const std::vector<std::string>& parameters) {
        return LoadedPlugin(built_in_plugin("mvp"), episode, parameters).predict(episode, frames).scores;
    };
    CHECK(distance(votes({"gamma = 0.01"}), at::tensor({0, 0, 1})) == 0);
    CHECK(distance(votes({"gamma = 0.75"}), at::tensor({2, 0, 1})) == 0);
    CHECK(distance(votes({"gamma = 0.5"}), at::tensor({2, 0, 1})) == 0);  // A tie, which the third view settles.
    CHECK(votes({"gamma = 0.75", "vote = soft"}).argmax().item<int>() == 2);
}

}  // namespace bracket::test
