#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include "sensors/base/exposure.hpp"

namespace bracket {

/// Keyed randomness. `Random(seed).at(scene).at(view)` names a stream, and what it draws depends on that name alone.
/// The samplers are our own because those of <random> differ between standard libraries.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

    template <std::integral Integer>
    [[nodiscard]] Random at(Integer index) const {
        return Random(state_ ^ mix(static_cast<std::uint64_t>(index) + golden_gamma));
    }
    [[nodiscard]] Random at(std::string_view name) const;
    [[nodiscard]] Random at(const Exposure& exposure) const;

    /// Identifies the stream, for cache keys and for sorting things into a random order.
    [[nodiscard]] std::uint64_t key() const { return state_; }

    /// Uniform on the open interval (0, 1).
    double uniform() { return (static_cast<double>(mix(state_ += golden_gamma) >> 12U) + 0.5) * 0x1p-52; }
    double uniform(double low, double high) { return low + ((high - low) * uniform()); }
    /// Uniform on 0 ... count - 1.
    int below(int count) { return static_cast<int>(uniform() * count); }
    bool coin() { return uniform() < 0.5; }
    /// Standard normal.
    double normal();

private:
    // SplitMix64 (Steele, Lea and Flood, 2014).
    static constexpr std::uint64_t golden_gamma = 0x9e3779b97f4a7c15;
    static constexpr std::uint64_t mix(std::uint64_t bits) {
        bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31U);
    }

    std::uint64_t state_;
};

}  // namespace bracket
