// In the manner of Tent (Wang et al., ICLR 2021): one step on the LayerNorm weights in each episode, to lower the
// entropy of the views. The tuned weights last along the stream.

#include <bracket.hpp>

namespace {

using namespace bracket;

class Tent final : public Predictor {
public:
    explicit Tent(Parameters& parameters)
        : learning_rate_(parameters.number("learning_rate", 1e-3, Range::not_negative, "Of plain gradient descent")) {}

    void prepare(Setup& setup) override { norms_ = setup.weights("norm"); }

    Prediction predict(Episode& episode, const Frames& frames) const override {
        auto& state = episode.state();
        Tuning tuning{.prompts = {}, .weights = state.empty() ? norms_ : state};
        for (auto& [name, weight] : tuning.weights) weight = weight.clone().requires_grad_();

        const auto logits = episode.head().logits(episode.forward(episode.views(frames), tuning, {}).features);
        const auto loss = entropy(logits).mean();
        loss.backward();
        episode.log("entropy", loss.item<double>());
        for (const auto& [name, weight] : tuning.weights)
            state[name] = weight.detach() - learning_rate_ * weight.grad();

        // As in Tent, an episode is answered before its own step. Each frame's first view is its plain one.
        return Prediction::from_logits(mean_distribution(logits.slice(0, 0, logits.size(0), episode.view_count())));
    }

private:
    double learning_rate_;
    Tensors norms_;
};

}  // namespace

BRACKET_PLUGIN("tent", "Tunes the vision tower's LayerNorm weights by entropy, along the stream", Tent)
