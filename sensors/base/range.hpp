#pragma once

#include <limits>
#include <string>

namespace bracket {

/// The values that a setting may take.
struct Range {
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
    bool low_is_excluded = false;

    [[nodiscard]] bool contains(double value) const {
        return (low_is_excluded ? value > low : value >= low) && value <= high;
    }

    static const Range positive;      ///< above 0
    static const Range not_negative;  ///< 0 or more
    static const Range fraction;      ///< above 0, up to 1
};

inline constexpr Range Range::positive{.low = 0, .low_is_excluded = true};
inline constexpr Range Range::not_negative{.low = 0};
inline constexpr Range Range::fraction{.low = 0, .high = 1, .low_is_excluded = true};

/// "above 0 up to 1"; empty for a range with no bounds.
std::string to_string(const Range& range);

}  // namespace bracket
