#include "core/plan/budget.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace bracket {
namespace {

/// Cuts each of the three axes into `bins` runs of its distinct values, and numbers the cells.
std::vector<int> cells_of(const std::vector<Exposure>& exposures, int bins) {
    std::vector<int> cells(exposures.size());
    for (const auto axis : {&Exposure::iso, &Exposure::shutter_s, &Exposure::f_number}) {
        std::set<double> values;
        for (const auto& exposure : exposures) values.insert(std::fmax(exposure.*axis, 0));  // Not NaN.
        for (std::size_t index = 0; index < exposures.size(); ++index) {
            const auto rank = std::distance(values.begin(), values.find(std::fmax(exposures[index].*axis, 0)));
            cells[index] = (cells[index] * bins) + static_cast<int>(rank * bins / std::ssize(values));
        }
    }
    return cells;
}

}  // namespace

std::vector<Exposure> Budget::choose(const std::vector<Exposure>& exposures, const Random& random) const {
    if (rule == Rule::all || count >= std::ssize(exposures)) return exposures;
    std::vector<std::size_t> order(exposures.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t index) { return random.at(exposures[index]).key(); });

    if (rule == Rule::csa3)
        std::ranges::stable_sort(order, {}, [&](std::size_t index) { return exposures[index].shutter_s; });
    if (rule == Rule::csa2) {
        int bins = 1;
        while ((bins + 1) * (bins + 1) * (bins + 1) <= count) ++bins;
        // Go round the cells in a random order, taking one exposure from each.
        const auto cells = cells_of(exposures, bins);
        std::map<int, int> taken;
        std::vector<int> rounds(exposures.size());
        for (const auto index : order) rounds[index] = taken[cells[index]]++;
        std::ranges::sort(order, {},
                          [&](std::size_t index) { return std::pair(rounds[index], random.at(cells[index]).key()); });
    }
    order.resize(count);
    std::ranges::sort(order);
    std::vector<Exposure> chosen(order.size());
    std::ranges::transform(order, chosen.begin(), [&](std::size_t index) { return exposures[index]; });
    return chosen;
}

}  // namespace bracket
