#include <bracket_testing.hpp>

#include <cmath>

using namespace bracket;

int main() {
    // A model of one weight w, whose logits are (w, 0). With p = sigmoid(w), dH/dw = -w p (1 - p).
    FakeEpisode episode(2);
    episode.model_weights = {{"vision.final_norm.weight", at::ones({1})}};
    episode.forward_of = [](const Views& views, const Tuning& tuning, const std::vector<int>& /*layers*/) {
        const auto logits = at::cat({tuning.weights.at("vision.final_norm.weight"), at::zeros({1})});
        return ForwardPass{.features = logits.expand({std::ssize(views), 2}), .layers = {}};
    };
    const LoadedPlugin tent(PLUGIN_FILE, episode, {"learning_rate = 0.5"});

    Checks check;
    double weight = 1;
    for (int step = 0; step < 3; ++step, episode.next()) {
        const double probability = 1 / (1 + std::exp(-weight));
        const auto prediction = tent.predict(episode, {episode.shoot_auto()});
        check.that(std::abs(prediction.confidence - probability) < 1e-5,
                   "each episode sees the steps of those before it");
        weight += 0.5 * weight * probability * (1 - probability);
    }
    return check.exit_code();
}
