#pragma once

#include <cstdint>

#include "core/api/tensor.hpp"

// Steps that many methods share.
namespace bracket {

/// Scales each row to unit length. A row of zeros stays zero.
BRACKET_API Tensor unit(const Tensor& features);

/// The entropy in nats of each row's softmax.
BRACKET_API Tensor entropy(const Tensor& logits);

/// The logarithm of the rows' mean softmax. These are logits too.
BRACKET_API Tensor mean_distribution(const Tensor& logits);

/// floor(fraction x count), as the papers' code truncates it, but at least one.
BRACKET_API std::int64_t share_of(std::int64_t count, double fraction);

/// The positions of the `count` lowest or highest values, best first. Of equal values the earlier comes first.
BRACKET_API Tensor lowest(const Tensor& values, std::int64_t count);
BRACKET_API Tensor highest(const Tensor& values, std::int64_t count);

/// The positions of this fraction of the rows that has the lowest entropy, best first.
BRACKET_API Tensor most_certain(const Tensor& logits, double fraction);

/// How a tie between classes was settled.
enum class Tie : std::uint8_t { none, by_discarded_view, by_logits };

struct Ballot {
    Tensor votes;  ///< [classes], with the tie-breaking vote
    Tensor order;  ///< the rows, by rising entropy
    Tensor tied;   ///< the classes with the most votes before that
    Tie tie = Tie::none;
};

/// ZERO's vote. The `fraction` of the rows with the lowest entropy each cast softmax(logits / temperature). At
/// temperature 0 that is one vote, shared by equal top classes. A tie goes to the first discarded row that picks a tied
/// class, or else to the tied class that the first discarded row scores highest.
BRACKET_API Ballot vote(const Tensor& logits, double fraction, double temperature = 0);

}  // namespace bracket
