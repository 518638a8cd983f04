// MTA: Zanella and Ben Ayed, CVPR 2024. Follows MaxZanella/MTA at cafafdf.

#include <bracket.hpp>

namespace {

using namespace bracket;

/// Repeats `value = update(value)` until it settles.
template <typename Update>
void settle(Tensor& value, int most_updates, Update update) {
    constexpr double tolerance = 1e-6;
    for (int count = 0; count < most_updates; ++count) {
        const auto previous = std::exchange(value, update());
        if ((value - previous).norm().template item<double>() < tolerance) return;
    }
}

class Mta final : public Predictor {
public:
    explicit Mta(Parameters& parameters)
        : lambda_q_(parameters.number("lambda_q", 4, Range::not_negative,
                                      "How much a view gains from predicting what the others do")),
          lambda_y_(parameters.number("lambda_y", 0.2, Range::positive, "How evenly the views are weighted")),
          neighbours_(parameters.number("neighbours", 0.3, Range::fraction,
                                        "The share of the other views that sets a view's bandwidth")),
          iterations_(parameters.integer("iterations", 5, {.low = 1, .high = 1000},
                                         "Rounds, and the most updates in each half of a round")) {}

    Prediction predict(Episode& episode, const Frames& frames) const override {
        const auto encoding = episode.encode(episode.views(frames));
        const auto features = unit(encoding.features.to(at::kDouble));
        const auto count = features.size(0);
        if (count == 1) return Prediction::from_logits(encoding.logits[0]);

        // The views of a black or white frame are all the same, and would have no bandwidth.
        constexpr double least_spread = 1e-8;
        const auto squared_distances = std::get<0>((2 - 2 * features.matmul(features.t())).sort(1));
        const auto spread =
            squared_distances.narrow(1, 1, share_of(count - 1, neighbours_)).mean(1).clamp_min(least_spread);
        const auto probabilities = encoding.logits.to(at::kDouble).softmax(1);
        const auto agreement = probabilities.matmul(probabilities.t());

        auto inliers = at::full({count}, 1.0 / static_cast<double>(count), at::kDouble);
        auto mode = features[0];
        Tensor weights;
        const auto log_kernel = [&] { return -(features - mode).square().sum(1) / spread; };
        for (int round = 0; round < iterations_; ++round) {
            const auto density = log_kernel().exp();
            settle(inliers, iterations_,
                   [&] { return ((density + lambda_q_ * agreement.matmul(inliers)) / lambda_y_).softmax(0); });
            settle(mode, iterations_, [&] {
                weights = (inliers.log() + log_kernel()).softmax(0);
                return unit(weights.matmul(features));
            });
        }
        episode.trace("bandwidth", (spread / 2).sqrt());
        episode.trace("weights", inliers);
        episode.trace("mode", mode);

        // The mode is a weighted sum of features, so CLIP's logits for it are the same sum of the views' logits.
        // Written this way, it serves a classifier too.
        const auto scores = weights.matmul(encoding.logits.to(at::kDouble)) / weights.matmul(features).norm();
        return Prediction::from_logits(scores.to(at::kFloat));
    }

private:
    double lambda_q_;
    double lambda_y_;
    double neighbours_;
    int iterations_;
};

}  // namespace

BRACKET_PLUGIN("mta", "Classifies the mode of all the views' features, found by a robust mean shift", Mta)
