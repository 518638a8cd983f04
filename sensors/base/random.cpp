#include "sensors/base/random.hpp"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace bracket {

Random Random::at(std::string_view name) const { return at(XXH3_64bits(name.data(), name.size())); }

Random Random::at(const Exposure& exposure) const {
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    return at(bits(exposure.iso)).at(bits(exposure.shutter_s)).at(bits(exposure.f_number));
}

std::pair<float, float> Random::normal_pair() {
    // Box-Muller.
    const float radius = std::sqrt(-2 * std::log(static_cast<float>(uniform())));
    const auto angle = static_cast<float>(2 * std::numbers::pi * uniform());
    return {radius * std::cos(angle), radius * std::sin(angle)};
}

float Random::poisson(float mean, float normal) {
    if (mean >= poisson_switch) {
        // The Poisson quantile's expansion about the normal one, in powers of 1/sqrt(mean).
        const float root = std::sqrt(mean);
        const float square = normal * normal;
        const float quantile = mean + (root * normal) + ((2 + square) / 6) - (normal * (2 + square) / (72 * root));
        return std::floor(std::max(quantile, 0.F));
    }
    // Exact inversion of the distribution function.
    double remaining = uniform();
    double probability = std::exp(-static_cast<double>(mean));
    int count = 0;
    while (remaining > probability && probability > 0) {
        remaining -= probability;
        probability *= static_cast<double>(mean) / ++count;
    }
    return static_cast<float>(count);
}

}  // namespace bracket
