#include <bracket_testing.hpp>

using namespace bracket;

int main() {
    Checks check;
    FakeEpisode episode;  // It has three classes and four views a frame, and a view's features are its logits.
    episode.features_of = [](const View& view) {
        return view.number == 3 ? at::tensor({0.0, 0.0, 5.0}) : at::tensor({2.0, 0.0, 0.0});
    };
    const Frames frames{episode.shoot_auto()};
    const auto predicted = [&](const std::string& parameter) {
        return LoadedPlugin(PLUGIN_FILE, episode, {parameter}).predict(episode, frames).scores.argmax().item<int>();
    };
    check.that(predicted("keep = 0.25") == 2, "the one certain view decides alone");
    check.that(predicted("keep = 1") == 0, "three unsure views outweigh it");
    return check.exit_code();
}
