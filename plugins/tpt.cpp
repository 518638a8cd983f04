// TPT: Shu et al., NeurIPS 2022. Follows azshue/TPT at 63ecbac.

#include <bracket.hpp>

namespace {

using namespace bracket;

class Tpt final : public Predictor {
public:
    explicit Tpt(Parameters& parameters)
        : keep_(parameters.number("keep", 0.1, Range::fraction,
                                  "The share of the views, by lowest entropy, that the prompt is tuned on")),
          steps_(parameters.integer("steps", 1, {.low = 0, .high = 1000}, "AdamW steps for each episode")),
          learning_rate_(parameters.number("learning_rate", 5e-3, Range::not_negative, "AdamW's learning rate")) {}

    void prepare(Setup& setup) override { context_ = setup.context(); }

    Prediction predict(Episode& episode, const Frames& frames) const override {
        const auto encoding = episode.encode(episode.views(frames));
        const auto kept = most_certain(encoding.logits, keep_);
        episode.trace("kept", kept);

        const auto prompt = context_.clone().requires_grad_();
        const auto tuned_logits = [&](const Tensor& features) {
            return episode.head().logits(features, episode.class_features({prompt}));
        };
        AdamW optimiser({prompt}, learning_rate_);
        for (int step = 0; step < steps_; ++step) {
            const auto loss = entropy(mean_distribution(tuned_logits(encoding.features.index_select(0, kept))));
            optimiser.minimise(loss);
            episode.log("loss", loss.item<double>());
            episode.trace("gradient", prompt.grad());
        }
        episode.trace("prompt", prompt);

        const at::NoGradGuard no_gradients;
        const auto logits = tuned_logits(episode.encode(frames).features);
        episode.trace("logits", logits);
        return Prediction::from_logits(mean_distribution(logits));
    }

private:
    double keep_;
    int steps_;
    double learning_rate_;
    Tensor context_;
};

}  // namespace

BRACKET_PLUGIN("tpt", "Tunes the prompt afresh in each episode, to make the most certain views agree", Tpt)
