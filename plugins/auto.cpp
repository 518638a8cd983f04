// The camera's own auto-exposure: the baseline that every paper starts from.

#include <bracket.hpp>

namespace {

using namespace bracket;

class Auto final : public CapturePolicy {
public:
    explicit Auto(Parameters& parameters)
        : spot_(parameters.choice("metering", {"average", "spot"}, "Meter the whole frame, or its centre") == "spot") {}

    Frames capture(Episode& episode) const override {
        return {episode.shoot_auto(spot_ ? Metering::spot : Metering::average)};
    }

private:
    bool spot_;
};

}  // namespace

BRACKET_PLUGIN("auto", "Takes one shot with the camera's auto-exposure", Auto)
