#include <bracket_testing.hpp>

#include <algorithm>
#include <cmath>

using namespace bracket;

int main() {
    Checks check;
    FakeEpisode episode;
    const LoadedPlugin reshoot(PLUGIN_FILE, episode);
    reshoot.capture(episode);
    check.that(episode.shots.size() == 1, "a good first shot is the only one");

    // A scene so dim that it needs the exposure ISO 2000, 1/4 s, f/9.
    const Exposure needed{.iso = 2000, .shutter_s = 0.25, .f_number = 9};
    episode.next();
    episode.pixels_of = [&](const Frame& frame) {
        const double value = 0.45 * std::pow(frame.exposure.brightness() / needed.brightness(), 1 / 2.2);
        return at::full({8, 8, 3}, std::round(255 * std::min(value, 1.0)), at::kByte);
    };
    const auto frames = reshoot.capture(episode);
    check.that(episode.shots.size() == 2, "a dim scene takes a second shot");
    check.that(frames.size() == 1 && frames.front().exposure == needed, "which is the right one");
    check.that(episode.encoded.empty(), "the model is never asked");
    return check.exit_code();
}
