// A predictor turns the frames that the policy kept into a class.

#include <bracket.hpp>

namespace {

using namespace bracket;

class MyMethod final : public Predictor {
public:
    explicit MyMethod(Parameters& parameters)
        : keep_(parameters.number("keep", 0.5, Range::fraction,
                                  "The share of the views, by lowest entropy, to average")) {}

    // This runs on several threads at once. Whatever must be remembered goes in episode.state().
    Prediction predict(Episode& episode, const Frames& frames) const override {
        const auto logits = episode.encode(episode.views(frames)).logits;  // [views, classes]
        const auto mean = mean_distribution(logits.index_select(0, most_certain(logits, keep_)));
        episode.log("entropy", entropy(mean).item<double>());  // A column of results.h5.
        return Prediction::from_logits(mean);
    }

private:
    double keep_;
};

}  // namespace

BRACKET_PLUGIN("my-method", "Averages the probabilities of the most certain views", MyMethod)
