// One exposure for every scene, as a fixed camera would be set up.

#include <bracket.hpp>

namespace {

using namespace bracket;

class Fixed final : public CapturePolicy {
public:
    explicit Fixed(Parameters& parameters)
        : number_(parameters.integer(
              "exposure", 0, Range::not_negative,
              "Counted from 1, with ISO changing fastest, then shutter, then aperture; 0 is the middle one")) {}

    void prepare(Setup& setup) override {
        const auto& exposures = setup.exposures();
        if (number_ > std::ssize(exposures)) {
            throw InputError("fixed.exposure is " + std::to_string(number_) + ", but there are only " +
                             std::to_string(exposures.size()) + " exposures");
        }
        exposure_ = exposures[number_ > 0 ? number_ - 1 : std::ssize(exposures) / 2];
        setup.require(exposure_);
    }

    Frames capture(Episode& episode) const override { return {episode.shoot(exposure_)}; }

private:
    int number_;
    Exposure exposure_;
};

}  // namespace

BRACKET_PLUGIN("fixed", "Takes one shot, always at the same exposure", Fixed)
