// TDA: Karmanov et al., CVPR 2024. Follows kdiAAA/TDA at e697fb0. The defaults are the authors' for ImageNet.

#include <bracket.hpp>

#include <cmath>
#include <limits>

namespace {

using namespace bracket;

/// What is remembered of an episode. For a single view these are that view's own values.
struct Entry {
    Tensor query;    // The kept views' mean feature, which the authors do not normalise again.
    Tensor classes;  // Those that it votes for.
    double entropy = 0;
    std::int64_t label = 0;
};

enum class Offer : std::uint8_t { not_made, added, replaced, refused };

/// A few entries for each pseudo-label, by rising entropy. An empty slot has infinite entropy and votes for nothing.
class Cache {
public:
    Cache(Parameters& parameters, const std::string& name, int capacity, double alpha, double beta)
        : name_(name),
          capacity_(parameters.integer(name + "_capacity", capacity, {.low = 1, .high = 100},
                                       "Entries for each class in the " + name + " cache")),
          alpha_(parameters.number(name + "_alpha", alpha, Range::not_negative,
                                   "Its weight in the scores; 0 turns it off")),
          beta_(parameters.number(name + "_beta", beta, Range::not_negative,
                                  "How fast an entry's pull falls with distance")) {}

    Offer offer(Tensors& state, const Entry& entry) const {
        const auto classes = entry.classes.size(0);
        if (!state.contains(name_ + ".entropy")) {
            state[name_ + ".entropy"] =
                at::full({classes, capacity_}, std::numeric_limits<double>::infinity(), at::kDouble);
            state[name_ + ".query"] = at::zeros({classes, capacity_, entry.query.size(0)});
            state[name_ + ".classes"] = at::zeros({classes, capacity_, classes}, at::kBool);
        }
        const auto slots = [&](const char* part) { return state.at(name_ + part)[entry.label]; };
        const auto worst = slots(".entropy")[-1].item<double>();
        if (entry.entropy >= worst) return Offer::refused;
        slots(".entropy")[-1] = entry.entropy;
        slots(".query")[-1] = entry.query;
        slots(".classes")[-1] = entry.classes;
        const auto order = lowest(slots(".entropy"), capacity_);
        for (const char* part : {".entropy", ".query", ".classes"})
            slots(part).copy_(slots(part).index_select(0, order));
        return std::isinf(worst) ? Offer::added : Offer::replaced;
    }

    /// What the entries add to each class's score.
    [[nodiscard]] Tensor pull(const Tensors& state, const Tensor& query) const {
        if (!state.contains(name_ + ".entropy")) return at::zeros({});
        const auto similarity = state.at(name_ + ".query").flatten(0, 1).matmul(query);
        return alpha_ *
               (beta_ * (similarity - 1)).exp().matmul(state.at(name_ + ".classes").flatten(0, 1).to(at::kFloat));
    }

private:
    std::string name_;
    int capacity_;
    double alpha_;
    double beta_;
};

class Tda final : public Predictor {
public:
    explicit Tda(Parameters& parameters)
        : keep_(parameters.number("keep", 0.1, Range::fraction,
                                  "The share of the views, by lowest entropy, that are averaged")),
          positive_(parameters, "positive", 3, 2, 5),
          negative_(parameters, "negative", 2, 0.117, 1),
          entropy_low_(parameters.number(
              "entropy_low", 0.2, Range::not_negative,
              "The negative cache takes episodes whose entropy in nats, over log2 of the class count, is above this")),
          entropy_high_(parameters.number("entropy_high", 0.5, Range::not_negative, "And below this")),
          mask_low_(parameters.number(
              "mask_low", 0.03, {.low = 0, .high = 1},
              "A negative entry counts against the classes that it gave more than this probability")) {}

    Prediction predict(Episode& episode, const Frames& frames) const override {
        const auto encoding = episode.encode(episode.views(frames));
        const auto kept = most_certain(encoding.logits, keep_);
        const auto kept_logits = encoding.logits.index_select(0, kept);
        const auto logits = kept_logits.mean(0);
        const auto distribution = mean_distribution(kept_logits.to(at::kDouble));
        const auto classes = logits.size(0);

        const auto label = logits.argmax().item<std::int64_t>();
        Entry entry{.query = unit(encoding.features.index_select(0, kept)).mean(0),
                    .classes = at::arange(classes).eq(label),
                    .entropy = entropy(distribution).item<double>(),
                    .label = label};
        episode.log("entropy", entry.entropy);
        episode.trace("logits", logits);

        auto& state = episode.state();
        episode.log("positive", static_cast<double>(positive_.offer(state, entry)));
        // Nats over bits, as in the authors' code: their thresholds were tuned with it.
        const double uncertainty = entry.entropy / std::log2(static_cast<double>(classes));
        entry.classes = distribution.exp().gt(mask_low_).logical_and(distribution.lt(0));
        const bool is_unsure = entropy_low_ < uncertainty && uncertainty < entropy_high_;
        episode.log("negative", static_cast<double>(is_unsure ? negative_.offer(state, entry) : Offer::not_made));

        return Prediction::from_logits(logits + positive_.pull(state, entry.query) -
                                       negative_.pull(state, entry.query));
    }

private:
    double keep_;
    Cache positive_;
    Cache negative_;
    double entropy_low_;
    double entropy_high_;
    double mask_low_;
};

}  // namespace

BRACKET_PLUGIN("tda", "Remembers sure and unsure episodes along the stream, and corrects the logits by them", Tda)
