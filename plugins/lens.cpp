// Lens: Baek et al., ICLR 2025. The authors have published no code.

#include <bracket.hpp>

namespace {

using namespace bracket;

class Lens final : public CapturePolicy {
public:
    void prepare(Setup& setup) override { setup.exposures(); }

    Frames capture(Episode& episode) const override {
        const auto frames = episode.shoot(episode.candidates());
        return select(frames, highest(episode.encode(frames).confidence(), 1));
    }
};

}  // namespace

BRACKET_PLUGIN("lens", "Shoots every candidate, and keeps the capture on which the model is most confident", Lens)
