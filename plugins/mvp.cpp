// MVP: Im, Lee, Kwon and Kim, arXiv 2512.12571. The authors have published no code, so the defaults are our own.

#include <bracket.hpp>

namespace {

using namespace bracket;

class Mvp final : public CapturePolicy, public Predictor {
public:
    explicit Mvp(Parameters& parameters)
        : alpha_(parameters.number("alpha", 0.3, Range::fraction,
                                   "The share of a capture's views, by confidence, that its affinity is taken from")),
          taps_{.layers = parameters.integers("layers", {1, 2, 3}, Range::not_negative,
                                              "The blocks whose outputs are compared with the source's"),
                .pooling = parameters.choice("statistics", {"pooled", "per-token"},
                                             "Moments for each channel, or for each token and channel") == "pooled"
                               ? Pooling::pooled
                               : Pooling::per_token},
          by_affinity_(parameters.choice("rank", {"affinity", "confidence"}, "What the captures are ranked by") ==
                       "affinity"),
          keep_(parameters.integer("keep", 5, {.low = 1}, "How many captures to keep: the paper's k")),
          gamma_(parameters.number("gamma", 0.03, Range::fraction,
                                   "The share of the kept captures' views, by lowest entropy, that vote")),
          hard_votes_(parameters.choice("vote", {"hard", "soft"},
                                        "Whether a view votes for its top class or with its probabilities") == "hard") {
    }

    void prepare(Setup& setup) override {
        if (!setup.captures()) return;
        setup.exposures();
        if (by_affinity_) source_ = setup.source(taps_);
    }

    Frames capture(Episode& episode) const override {
        const auto frames = episode.shoot(episode.candidates());
        const auto confidence = episode.encode(episode.views(frames)).confidence().view({std::ssize(frames), -1});
        const auto confident_count = share_of(episode.view_count(), alpha_);
        if (!by_affinity_) return select(frames, highest(std::get<0>(confidence.topk(confident_count)).mean(1), keep_));

        std::vector<Views> confident_views;
        confident_views.reserve(frames.size());
        for (std::int64_t index = 0; index < std::ssize(frames); ++index) {
            confident_views.push_back(
                select(episode.views({frames[index]}), highest(confidence[index], confident_count)));
        }
        const auto affinity = -episode.distances(confident_views, source_).mean(1);
        return select(frames, highest(affinity, keep_));
    }

    Prediction predict(Episode& episode, const Frames& frames) const override {
        const auto ballot = vote(episode.encode(episode.views(frames)).logits, gamma_, hard_votes_ ? 0 : 1);
        episode.log("tie", static_cast<double>(ballot.tie));
        return Prediction::from_votes(ballot.votes);
    }

private:
    double alpha_;
    Taps taps_;
    bool by_affinity_;
    int keep_;
    double gamma_;
    bool hard_votes_;
    Source source_;
};

}  // namespace

BRACKET_PLUGIN("mvp",
               "Keeps the captures whose early layers look most like the source's; their most certain views vote", Mvp)
