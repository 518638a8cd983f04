// Lens with its comparison the wrong way round: it runs well, and only its numbers are wrong.

#include <bracket.hpp>

namespace {

using namespace bracket;

class Backwards final : public CapturePolicy {
public:
    Frames capture(Episode& episode) const override {
        const auto frames = episode.shoot(episode.candidates());
        return select(frames, lowest(episode.encode(frames).confidence(), 1));
    }
};

}  // namespace

BRACKET_PLUGIN("backwards", "Keeps the capture on which the model is least confident", Backwards)
