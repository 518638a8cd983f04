#include "sensors/base/random.hpp"

#include <xxhash.h>

#include <bit>
#include <cmath>
#include <numbers>

namespace bracket {

Random Random::at(std::string_view name) const { return at(XXH3_64bits(name.data(), name.size())); }

Random Random::at(const Exposure& exposure) const {
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    return at(bits(exposure.iso)).at(bits(exposure.shutter_s)).at(bits(exposure.f_number));
}

double Random::normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));  // Box and Muller.
    return radius * std::cos(2 * std::numbers::pi * uniform());
}

}  // namespace bracket
