// ZERO: Farina et al., NeurIPS 2024. Follows FarinaMatteo/zero at c609f7c.

#include <bracket.hpp>

namespace {

using namespace bracket;

class Zero final : public Predictor {
public:
    explicit Zero(Parameters& parameters)
        : keep_(
              parameters.number("keep", 0.3, Range::fraction, "The share of the views, by lowest entropy, that vote")),
          temperature_(parameters.number("temperature", 0, Range::not_negative,
                                         "Of each vote's softmax, in cosines. 0 is the paper's hard vote, and "
                                         "0.0009765625 the authors' fp16 run")) {}

    Prediction predict(Episode& episode, const Frames& frames) const override {
        const auto ballot =
            vote(episode.encode(episode.views(frames)).logits, keep_, temperature_ * episode.head().scale);
        episode.trace("order", ballot.order);
        episode.trace("tied", ballot.tied);
        episode.log("tie", static_cast<double>(ballot.tie));
        return Prediction::from_votes(ballot.votes);
    }

private:
    double keep_;
    double temperature_;
};

}  // namespace

BRACKET_PLUGIN("zero", "The most certain views of all the frames vote", Zero)
