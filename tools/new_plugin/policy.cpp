// A capture policy decides what to shoot and which frames to keep.

#include <bracket.hpp>

namespace {

using namespace bracket;

class MyMethod final : public CapturePolicy {
public:
    explicit MyMethod(Parameters& parameters)
        : keep_(parameters.integer("keep", 1, {.low = 1}, "How many frames to keep")),
          grey_(parameters.number("grey", 0.45, Range::fraction, "The mean pixel value to aim for, where white is 1")) {
    }

    // This runs on several threads at once. Whatever must be remembered goes in episode.state().
    Frames capture(Episode& episode) const override {
        const auto frames = episode.shoot(episode.candidates());
        std::vector<double> errors;
        for (const auto& frame : frames) {
            const auto mean = episode.pixels(frame).mean(at::kFloat).item<double>() / 255;
            errors.push_back(std::abs(mean - grey_));
        }
        episode.log("error", at::tensor(errors).min().item<double>());  // A column of results.h5.
        return select(frames, lowest(at::tensor(errors), keep_));
    }

private:
    int keep_;
    double grey_;
};

}  // namespace

BRACKET_PLUGIN("my-method", "Keeps the frames whose mean is nearest to mid-grey", MyMethod)
