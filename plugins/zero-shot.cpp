// The model as it is, on the plain view.

#include <bracket.hpp>

namespace {

using namespace bracket;

class ZeroShot final : public Predictor {
public:
    Prediction predict(Episode& episode, const Frames& frames) const override {
        return Prediction::from_logits(mean_distribution(episode.encode(frames).logits));
    }
};

}  // namespace

BRACKET_PLUGIN("zero-shot", "Asks the model once about each frame, and averages the probabilities", ZeroShot)
