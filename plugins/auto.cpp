// The camera's own auto-exposure: the baseline that every paper starts from.

#include <bracket.hpp>

namespace {

using namespace bracket;

class Auto final : public CapturePolicy {
public:
    explicit Auto(Parameters& parameters)
        : metering_(parse_metering(parameters.choice("metering", metering_names(), "What the light meter looks at"))),
          compensation_stops_(
              parameters.number("compensation", 0, {.low = -20, .high = 20}, "Stops brighter than the meter says")) {}

    void prepare(Setup& setup) override { setup.require_auto(metering_, compensation_stops_); }

    Frames capture(Episode& episode) const override { return {episode.shoot_auto(metering_, compensation_stops_)}; }

private:
    Metering metering_;
    double compensation_stops_;
};

}  // namespace

BRACKET_PLUGIN("auto", "Takes one shot with the camera's auto-exposure", Auto)
