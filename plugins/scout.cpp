// Scout, Bracket's own method. Most scenes are settled by two well-exposed frames, so it spends shots and views only on
// those that are not. docs/methods.md says how its defaults were chosen.

#include <bracket.hpp>

namespace {

using namespace bracket;

class Scout final : public CapturePolicy, public Predictor {
public:
    explicit Scout(Parameters& parameters)
        : settings_(parameters),
          reach_stops_(
              parameters.number("reach", 4, Range::not_negative,
                                "The most that a further frame may cost, in stops off and for its shutter time")),
          frames_(parameters.integer("frames", 6, {.low = 1}, "The most frames to classify")),
          keep_(parameters.integer("keep", 3, {.low = 1},
                                   "How many of them to keep, by affinity, if they leave the vote open")),
          taps_{.layers = parameters.integers("layers", {1}, Range::not_negative,
                                              "The blocks whose outputs are compared with the source's")},
          crops_(parameters.integer("crops", 24, Range::not_negative, "The most crops to take of all the kept frames")),
          settled_share_(parameters.number("settled", 0.95, Range::fraction,
                                           "The share of the vote, from two views or more, at which it stops")) {}

    void prepare(Setup& setup) override {
        if (!setup.captures()) return;
        setup.exposures();
        if (keep_ < frames_) source_ = setup.source(taps_);
    }

    Frames capture(Episode& episode) const override {
        ExposureSearch search(episode, settings_);
        Frames frames{search.first()};
        while (std::ssize(frames) < frames_) {
            const auto further = search.take(0, reach_stops_);
            if (!further) break;
            frames.push_back(*further);
            if (is_settled(episode.encode(frames))) return frames;
        }
        if (std::ssize(frames) <= keep_) return frames;

        // Blur and noise leave the level alone, but the first blocks see them.
        std::vector<Views> plain_views;
        plain_views.reserve(frames.size());
        for (const auto& frame : frames) plain_views.push_back(views_of({frame}, 1));
        return select(frames, lowest(episode.distances(plain_views, source_).mean(1), keep_));
    }

    Prediction predict(Episode& episode, const Frames& frames) const override {
        const auto most_views = std::min(episode.view_count(), 1 + (crops_ / static_cast<int>(frames.size())));
        auto encoding = episode.encode(frames);
        for (int views = 2; views <= most_views && !is_settled(encoding); ++views)
            encoding = episode.encode(views_of(frames, views));
        episode.log("settled", is_settled(encoding) ? 1 : 0);
        return Prediction::from_votes(shares(encoding));
    }

private:
    /// Each view votes with its probabilities. A crop that has missed the subject is unsure, and so counts for little.
    static Tensor shares(const Encoding& encoding) {
        const auto weights = encoding.confidence().square();
        return (encoding.probabilities() * weights.unsqueeze(1)).sum(0) / weights.sum();
    }

    [[nodiscard]] bool is_settled(const Encoding& encoding) const {
        return encoding.logits.size(0) > 1 && shares(encoding).max().item<double>() >= settled_share_;
    }

    ExposureSearch::Settings settings_;
    double reach_stops_;
    int frames_;
    int keep_;
    Taps taps_;
    int crops_;
    double settled_share_;
    Source source_;
};

}  // namespace

BRACKET_PLUGIN("scout",
               "Predicts the few useful exposures from a probe, and adds frames and views until the vote is settled",
               Scout)
