// Shoots, looks, and shoots again: each frame's brightness tells which candidate to try next.

#include <bracket.hpp>

#include <algorithm>
#include <cmath>

namespace {

using namespace bracket;

class Reshoot final : public CapturePolicy {
public:
    explicit Reshoot(Parameters& parameters)
        : most_shots_(parameters.integer("shots", 3, {.low = 1}, "The most shots to take")),
          grey_(parameters.number("grey", 0.45, Range::fraction, "The mean pixel value to aim for, where white is 1")) {
    }

    void prepare(Setup& setup) override { setup.exposures(); }

    Frames capture(Episode& episode) const override {
        Frames frames;
        std::vector<double> stops_off;
        // ISO·t/N² = 0.25 suits a lit room or a screen.
        for (double wanted = 0.25; std::ssize(frames) < most_shots_;) {
            const auto distance = [&](const Exposure& exposure) {
                return std::abs(std::log(exposure.brightness() / wanted));
            };
            const auto exposure = std::ranges::min(episode.candidates(), {}, distance);
            if (std::ranges::count(frames, exposure, &Frame::exposure) > 0) break;
            frames.push_back(episode.shoot(exposure));

            // Pixel values go roughly as the light to the power 1/2.2.
            const double mean = std::max(episode.pixels(frames.back()).mean(at::kFloat).item<double>(), 1.0) / 255;
            const double correction = std::pow(grey_ / mean, 2.2);
            stops_off.push_back(std::abs(std::log2(correction)));
            wanted = exposure.brightness() * correction;
        }
        episode.log("stops_off", std::ranges::min(stops_off));
        return select(frames, lowest(at::tensor(stops_off), 1));
    }

private:
    int most_shots_;
    double grey_;
};

}  // namespace

BRACKET_PLUGIN("reshoot", "Corrects the exposure from each frame's brightness, and keeps the best frame", Reshoot)
