// What a photographer does with no model: look at the histogram, and shoot again until its mean is in the right place.

#include <bracket.hpp>

namespace {

using namespace bracket;

class Histogram final : public CapturePolicy {
public:
    explicit Histogram(Parameters& parameters)
        : settings_(parameters),
          probes_(parameters.choice("search", {"probe", "all"},
                                    "Whether to predict the best candidate, or shoot them all and go by level alone") ==
                  "probe") {}

    void prepare(Setup& setup) override { setup.exposures(); }

    Frames capture(Episode& episode) const override {
        if (probes_) return {ExposureSearch(episode, settings_).first()};
        const auto frames = episode.shoot(episode.candidates());
        std::vector<double> misses;
        misses.reserve(frames.size());
        for (const auto& frame : frames)
            misses.push_back(std::abs(ExposureSearch::level_of(episode.pixels(frame)) - settings_.level));
        return select(frames, lowest(at::tensor(misses), 1));
    }

private:
    ExposureSearch::Settings settings_;
    bool probes_;
};

}  // namespace

BRACKET_PLUGIN("histogram", "Keeps the capture whose mean level is nearest a target, and needs no model", Histogram)
