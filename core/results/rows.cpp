#include "core/results/rows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace bracket {

void tidy_rows(RunResults& run) {
    std::size_t most_kept = 1;
    for (const auto& row : run.kept) most_kept = std::max(most_kept, row.size());
    for (auto& row : run.kept) row.resize(most_kept, -1);

    std::vector<std::size_t> order(run.scene.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [&](std::size_t row) { return std::tie(run.scene[row], run.light[row], run.repeat[row]); });
    const auto sort = [&](const char* /*name*/, auto& column) {
        auto unsorted = std::exchange(column, {});
        column.reserve(order.size());
        for (const auto row : order) column.push_back(std::move(unsorted[row]));
    };
    visit_episode_columns(sort, run);
    if (!run.by_exposure.empty()) sort("", run.by_exposure);
    for (auto& [name, column] : run.logged) {
        column.resize(order.size(), std::nan(""));
        sort("", column);
    }
}

void append_rows(RunResults& run, const RunResults& more) {
    const auto append = [](const char* /*name*/, auto& column, const auto& rest) {
        column.insert(column.end(), rest.begin(), rest.end());
    };
    for (const auto& [name, rest] : more.logged) {
        run.logged[name].resize(run.scene.size(), std::nan(""));
        append("", run.logged[name], rest);
    }
    visit_episode_columns(append, run, more);
    append("", run.by_exposure, more.by_exposure);
}

}  // namespace bracket
