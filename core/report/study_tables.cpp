#include "core/report/study_tables.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>

#include "core/report/captions.hpp"
#include "core/report/text.hpp"

namespace bracket {
namespace {

using Columns = std::vector<Table::Column>;
using Rows = std::vector<Table::Row>;

template <typename Item>
std::vector<Item> operator+(std::vector<Item> first, const std::vector<Item>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Columns score_columns(const std::string& name = "accuracy") {
    return {{"n"}, {name, 1}, {"ci_low", 1}, {"ci_high", 1}};
}

Table::Row cells(const Score& score) {
    return {static_cast<std::int64_t>(score.scenes), score.accuracy, score.ci_low, score.ci_high};
}

Columns cost_columns() { return {{"capture_s", 3}, {"compute_s", 3}, {"shots", 1}, {"views", 1}, {"overhead_s", 3}}; }

Table::Row costs(const Entry& entry) {
    return {entry.capture_s, entry.compute_s, entry.shots, entry.views, entry.overhead_s};
}

Columns worst_light_columns() { return {{"worst_light"}, {"worst_accuracy", 1}}; }

const auto& worst_of(const std::map<std::string_view, Score>& by_light) {
    return *std::ranges::min_element(by_light, {}, [](const auto& light) { return light.second.accuracy; });
}

Table::Row worst_light(const std::map<std::string_view, Score>& by_light) {
    if (by_light.empty()) return Table::Row(2);
    return {std::string(worst_of(by_light).first), worst_of(by_light).second.accuracy};
}

void note_lacking(Table& table, const Study& study) {
    const auto lacks_any = [](const Survey& survey) {
        return std::ranges::any_of(survey.oracles.exposures, [](const auto& fixed) { return fixed.lacking > 0; });
    };
    if (std::ranges::any_of(study.surveys, lacks_any)) {
        table.notes.emplace_back(
            "The camera lacks some exposures in some episodes. A fixed exposure counts as wrong there, and the mean of "
            "exposures leaves it out.");
    }
}

double deviation_between_seeds(const Entry& entry) {
    std::vector<double> accuracies;
    for (const auto* run : entry.runs) accuracies.push_back(score(*run).accuracy);
    const auto seeds = static_cast<double>(accuracies.size());
    double mean = 0;
    double squares = 0;
    for (const double accuracy : accuracies) mean += accuracy / seeds;
    for (const double accuracy : accuracies) squares += std::pow(accuracy - mean, 2);
    return seeds > 1 ? std::sqrt(squares / (seeds - 1)) : std::nan("");
}

Table::Cell cell_of(const std::string& text) {
    const auto* end = text.data() + text.size();
    if (std::int64_t count = 0; std::from_chars(text.data(), end, count).ptr == end)
        return std::to_string(count) == text ? Table::Cell(count) : text;
    double value = std::nan("");
    return std::from_chars(text.data(), end, value).ptr == end && std::isfinite(value) ? Table::Cell(value) : text;
}

Rows against_best_fixed(const Entry& entry, const Study& study) {
    Rows rows;
    for (const auto& survey : study.surveys) {
        const auto& fixed = survey.best_fixed;
        if (fixed.conditions == entry.conditions)
            rows.push_back(Table::Row{fixed.method} + cells(paired_difference(entry.marks, fixed.marks)));
    }
    return rows;
}

}  // namespace

Table::Cell swept_cell(const Entry& entry, const std::string& key) {
    const auto* value = key == "seed" ? &entry.facts[Fact::seed] : entry.swept_value(key);
    return value == nullptr ? Table::Cell() : cell_of(*value);
}

std::string with_interval(const Score& score) {
    return std::format("{} [{}, {}]", with_decimals(score.accuracy, 1), with_decimals(score.ci_low, 1),
                       with_decimals(score.ci_high, 1));
}

Table tabulate(const Entries& entries, const Columns& columns, const std::function<Rows(const Entry&)>& rows_of) {
    const auto keys = swept_keys_of(entries);
    Table table{.caption = caption_of(entries), .columns = {{"method"}}};
    for (const auto& key : keys) table.columns.push_back({key});
    table.columns = table.columns + columns;
    std::vector<std::size_t> facts;
    for (std::size_t fact = 0; fact < all_facts.size(); ++fact) {
        if (std::ranges::count(keys, all_facts.at(fact).name) > 0) continue;
        facts.push_back(fact);
        table.columns.push_back(
            {.name = std::string(all_facts.at(fact).name), .is_detail = !needs_column(entries, fact)});
    }
    for (const auto* entry : entries) {
        Table::Row before{entry->method};
        for (const auto& key : keys) before.push_back(swept_cell(*entry, key));
        Table::Row after;
        for (const auto fact : facts) {
            const bool is_count = fact == Fact::classes || fact >= Fact::threads;
            after.push_back(is_count ? cell_of(entry->facts.at(fact)) : entry->facts.at(fact));
        }
        for (const auto& row : rows_of(*entry)) table.rows.push_back(before + row + after);
    }
    return table;
}

Table summary_table(const Study& study) {
    return tabulate(pointers_to(study.runs), score_columns() + cost_columns(),
                    [](const Entry& entry) { return Rows{cells(entry.score) + costs(entry)}; });
}

Table seeds_table(const Study& study) {
    const bool is_swept = study.over_seeds.size() < study.runs.size();
    auto table =
        tabulate(is_swept ? pointers_to(study.over_seeds) : Entries(),
                 score_columns() + Columns{{"seeds"}, {"seed_sd", 1}} + cost_columns(), [](const Entry& entry) {
                     const Table::Row seeds{std::ssize(entry.runs), deviation_between_seeds(entry)};
                     return Rows{cells(entry.score) + seeds + costs(entry)};
                 });
    table.caption = "Means over seeds: " + table.caption;
    return table;
}

Table lights_table(const Study& study) {
    return tabulate(pointers_to(study.runs), Columns{{"light"}} + score_columns(), [](const Entry& entry) {
        Rows rows;
        for (const auto& [light, found] : score_by_light(entry.marks))
            rows.push_back(Table::Row{std::string(light)} + cells(found));
        rows.push_back(Table::Row{"overall"} + cells(entry.score));
        return rows;
    });
}

Table pairs_table(const Study& study) {
    const auto entries = pointers_to(study.over_seeds);
    std::map<const Entry*, Rows> rows;
    bool is_partial = false;
    for (const auto& group : group_by(entries, &Entry::conditions)) {
        const auto labels = labels_of(group);
        const auto* best = std::ranges::max(group, {}, [](const Entry* entry) { return entry->score.accuracy; });
        const bool pairs_all = group.size() <= most_fully_paired;
        is_partial = is_partial || !pairs_all;
        for (std::size_t own = 1; own < group.size(); ++own) {
            for (std::size_t other = 0; other < group.size(); ++other) {
                if (other == own || (pairs_all ? other > own : other > 0 && group[other] != best)) continue;
                const auto gain = paired_difference(group[own]->marks, group[other]->marks);
                if (gain.scenes > 0) rows[group[own]].push_back(Table::Row{labels[other]} + cells(gain));
            }
        }
    }
    auto table = tabulate(entries, Columns{{"against"}} + score_columns("difference"),
                          [&](const Entry& entry) { return rows[&entry] + against_best_fixed(entry, study); });
    table.caption = "Paired differences, in points: " + table.caption;
    table.notes.emplace_back("Each 95% interval stands alone: none is corrected for the number of pairs.");
    if (is_partial) {
        table.notes.push_back(std::format(
            "Where over {} runs share their conditions, each is paired only with the first and the most accurate.",
            most_fully_paired));
    }
    return table;
}

Table oracles_table(const Study& study) {
    Entries entries;
    std::map<const Entry*, Table::Row> chosen;
    for (const auto& survey : study.surveys) {
        entries = entries + Entries{&survey.mean_of_exposures, &survey.best_fixed, &survey.cross_validated,
                                    &survey.best_per_scene};
        const int best = survey.oracles.best;
        chosen[&survey.best_fixed] = {best, spell_exposure(*survey.best_fixed.runs.front(), best)};
    }
    auto table = tabulate(entries, score_columns() + worst_light_columns() + Columns{{"exposure"}, {"setting"}},
                          [&](const Entry& entry) {
                              return Rows{cells(entry.score) + worst_light(score_by_light(entry.marks)) +
                                          chosen.try_emplace(&entry, 2).first->second};
                          });
    table.caption = "Oracles, which choose with the labels: " + table.caption;
    if (study.surveys.size() == 1) table.notes.push_back(recommendation(study.surveys.front()));
    note_lacking(table, study);
    return table;
}

Table exposures_table(const Study& study) {
    std::vector<Entry> entries;
    for (const auto& survey : study.surveys) entries.emplace_back(survey.best_fixed).method = "fixed";
    const auto columns = Columns{{"exposure"}, {"iso"}, {"shutter_s", 5}, {"aperture"}} + score_columns() +
                         worst_light_columns() + Columns{{"lacking"}};
    auto table = tabulate(pointers_to(entries), columns, [&](const Entry& entry) {
        Rows rows;
        const auto& run = *entry.runs.front();
        for (int index = 0; const auto& fixed : study.surveys[&entry - entries.data()].oracles.exposures) {
            rows.push_back(
                Table::Row{index + 1, run.isos.at(index), run.shutters_s.at(index), run.apertures.at(index)} +
                cells(fixed.overall) + worst_light(fixed.by_light) + Table::Row{fixed.lacking});
            ++index;
        }
        return rows;
    });
    table.caption = "Each exposure alone: " + table.caption;
    note_lacking(table, study);
    return table;
}

std::string recommendation(const Survey& survey) {
    const auto advice = std::format("For a fixed camera, use exposure {} ({})", survey.oracles.best,
                                    spell_exposure(*survey.best_fixed.runs.front(), survey.oracles.best));
    if (survey.cross_validated.marks.empty()) return advice + ". One scene cannot show what to expect of it.";
    if (survey.cross_validated.score.accuracy < survey.mean_of_exposures.score.accuracy) {
        return std::format(
            "No fixed exposure can be recommended: cross-validated, choosing the best gives {}%, which is below a "
            "random choice.",
            with_decimals(survey.cross_validated.score.accuracy, 1));
    }
    const auto by_light = score_by_light(survey.cross_validated.marks);
    const auto& [light, worst] = worst_of(by_light);
    return std::format("{}. Cross-validated, choosing so gives {}%{}.", advice,
                       with_decimals(survey.cross_validated.score.accuracy, 1),
                       by_light.size() > 1
                           ? std::format(", and {}% under the worst light, {}", with_decimals(worst.accuracy, 1), light)
                           : "");
}

}  // namespace bracket
