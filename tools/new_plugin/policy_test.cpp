#include <bracket_testing.hpp>

using namespace bracket;

int main() {
    Checks check;
    FakeEpisode episode;  // Its frames are mid-grey at ISO·t/N² = 0.25.
    const Exposure dark{.iso = 100, .shutter_s = 0.001, .f_number = 8};
    const Exposure right{.iso = 1600, .shutter_s = 0.01, .f_number = 8};
    const Exposure bright{.iso = 1600, .shutter_s = 1, .f_number = 8};
    episode.exposures = {dark, right, bright};

    const auto frames = LoadedPlugin(PLUGIN_FILE, episode, {"keep = 1"}).capture(episode);
    check.that(episode.shots.size() == 3, "it shoots each candidate once");
    check.that(frames.size() == 1 && frames.front().exposure == right, "it keeps the well exposed frame");
    return check.exit_code();
}
