// One candidate by chance. Its accuracy estimates the mean over all candidates, which is what the papers report.

#include <bracket.hpp>

namespace {

using namespace bracket;

class RandomExposure final : public CapturePolicy {
public:
    void prepare(Setup& setup) override { setup.exposures(); }

    Frames capture(Episode& episode) const override {
        const auto& candidates = episode.candidates();
        const auto draw = episode.uniform("exposure", 1).item<double>();
        return {episode.shoot(candidates.at(static_cast<std::size_t>(draw * static_cast<double>(candidates.size()))))};
    }
};

}  // namespace

BRACKET_PLUGIN("random", "Takes one shot, at a candidate exposure drawn at random", RandomExposure)
