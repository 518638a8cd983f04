#include "core/report/latency.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/report/study_tables.hpp"

namespace bracket {

std::vector<Entries> timed_alike(const Entries& entries) {
    return group_by(entries, [](const Entry& entry) {
        return std::format("{}\n{}\n{}\n{}\n{}", entry.conditions, entry.facts[Fact::subset], entry.facts[Fact::device],
                           entry.facts[Fact::precision], entry.facts[Fact::threads]);
    });
}

Entries pareto_front(const Entries& entries, const Latency& latency) {
    // Computing is timed, so a small difference in it is noise. Equal means may also differ in their last bits.
    const auto is_faster = [&](const Entry* one, const Entry* other) {
        const double noise_s = latency.column == "capture" ? 1e-9 : std::max(0.02 * one->compute_s, 1e-4);
        return latency.seconds(*one) + noise_s < latency.seconds(*other);
    };
    const auto is_better = [](const Entry* one, const Entry* other) {
        return one->score.accuracy > other->score.accuracy + 1e-7;
    };
    auto timed = entries;
    std::erase_if(timed, [&](const Entry* entry) { return !std::isfinite(latency.seconds(*entry)); });
    std::ranges::stable_sort(timed, {}, [&](const Entry* entry) { return latency.seconds(*entry); });
    Entries front;
    std::ranges::copy_if(timed, std::back_inserter(front), [&](const Entry* entry) {
        return std::ranges::none_of(timed, [&](const Entry* rival) {
            return is_faster(rival, entry) ? !is_better(entry, rival)
                                           : is_better(rival, entry) && !is_faster(entry, rival);
        });
    });
    return front;
}

Table latency_table(const Study& study) {
    const auto entries = pointers_to(study.over_seeds);
    std::vector<Table::Column> columns{{"accuracy", 1}};
    std::map<const Entry*, Table::Row> rows;
    for (const auto* entry : entries) rows[entry] = {entry->score.accuracy};
    for (const auto& latency : all_latencies) {
        columns.push_back({std::format("{}_s", latency.column), 3});
        columns.push_back({std::format("{}_front", latency.column)});
        for (const auto& group : timed_alike(entries)) {
            for (const auto* entry : group) {
                const double seconds = latency.seconds(*entry);
                rows[entry].insert(rows[entry].end(), {seconds, std::isfinite(seconds) ? "no" : Table::Cell()});
            }
            for (const auto* entry : pareto_front(group, latency)) rows[entry].back() = "yes";
        }
    }
    auto table = tabulate(entries, columns, [&](const Entry& entry) { return std::vector<Table::Row>{rows[&entry]}; });
    table.caption = "Pareto fronts: " + table.caption;
    table.notes.emplace_back(
        "A run competes only with those of the same model, data, device, precision and threads. An unknown time is "
        "left off the front.");
    return table;
}

}  // namespace bracket
