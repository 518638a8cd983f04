// Auto-exposure that meters the subject. ImageNet-ES's camera meters the dark room around it, which is much of why its
// auto-exposure does so badly.

#include <bracket.hpp>

namespace {

using namespace bracket;

class Spot final : public CapturePolicy {
public:
    void prepare(Setup& setup) override { setup.require_auto(Metering::spot, 0); }

    Frames capture(Episode& episode) const override { return {episode.shoot_auto(Metering::spot)}; }
};

}  // namespace

BRACKET_PLUGIN("spot", "Takes one shot, metered on the middle of the frame; for simulated cameras", Spot)
