#include "sensors/base/range.hpp"

#include <cmath>
#include <format>
#include <vector>

#include "sensors/base/error.hpp"

namespace bracket {

std::string to_string(const Range& range) {
    std::vector<std::string> bounds;
    if (std::isfinite(range.low)) {
        bounds.push_back(std::format("{} {:.10g}", range.low_is_excluded ? "above" : "from", range.low));
    }
    if (std::isfinite(range.high)) bounds.push_back(std::format("up to {:.10g}", range.high));
    return join(bounds, " ");
}

}  // namespace bracket
