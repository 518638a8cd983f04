#include "core/api/toolbox.hpp"

#include <algorithm>
#include <cmath>

namespace bracket {

Tensor unit(const Tensor& features) { return features / features.norm(2, -1, true).clamp_min(1e-12); }

Tensor entropy(const Tensor& logits) {
    const auto log_probabilities = logits.log_softmax(-1).clamp_min(std::numeric_limits<float>::lowest());
    return -(log_probabilities.exp() * log_probabilities).sum(-1);
}

Tensor mean_distribution(const Tensor& logits) {
    return logits.log_softmax(-1).logsumexp(0) - std::log(static_cast<double>(logits.size(0)));
}

std::int64_t share_of(std::int64_t count, double fraction) {
    return std::max<std::int64_t>(1, static_cast<std::int64_t>(static_cast<double>(count) * fraction));
}

Tensor lowest(const Tensor& values, std::int64_t count) {
    return values.detach().argsort(/*stable=*/true, /*dim=*/0, /*descending=*/false).slice(0, 0, count);
}

Tensor highest(const Tensor& values, std::int64_t count) { return lowest(-values, count); }

Tensor most_certain(const Tensor& logits, double fraction) {
    // In fp32, every probability above 1 - 6e-8 is 1, which would blur the order of the most certain rows.
    return lowest(entropy(logits.detach().to(at::kDouble)), share_of(logits.size(0), fraction));
}

Ballot vote(const Tensor& logits, double fraction, double temperature) {
    const auto order = most_certain(logits, 1);
    const auto ranked = logits.index_select(0, order).to(at::kDouble);
    const auto voters = share_of(ranked.size(0), fraction);
    const auto kept = ranked.slice(0, 0, voters);
    const auto weights =
        temperature > 0 ? (kept / temperature).softmax(1) : kept.eq(kept.amax(1, true)).to(at::kDouble);
    auto votes = (weights / weights.sum(1, true)).sum(0).to(at::kFloat);

    const auto tied = votes.eq(votes.max());
    Ballot ballot{.votes = votes, .order = order, .tied = tied.nonzero().flatten()};
    if (ballot.tied.numel() <= 1) return ballot;

    const auto picks = ranked.slice(0, voters).argmax(1);
    const auto tied_picks = picks.masked_select(tied.index_select(0, picks));
    const auto judge = ranked[voters < ranked.size(0) ? voters : 0];
    ballot.tie = tied_picks.numel() > 0 ? Tie::by_discarded_view : Tie::by_logits;
    ballot.votes[ballot.tie == Tie::by_logits ? ballot.tied[judge.index_select(0, ballot.tied).argmax()]
                                              : tied_picks[0]] += 1;
    return ballot;
}

}  // namespace bracket
