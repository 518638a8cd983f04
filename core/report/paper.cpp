#include "core/report/paper.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "core/report/captions.hpp"
#include "core/report/study_tables.hpp"
#include "core/report/text.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

std::string dataset_of(const Entry& entry) { return entry.facts[Fact::dataset] + '\n' + entry.facts[Fact::captures]; }

std::string row_key(const Entry& entry, const std::vector<std::string>& keys) {
    auto key = entry.method;
    for (const auto& name : keys) key += '\n' + (entry.swept_value(name) == nullptr ? "" : *entry.swept_value(name));
    return key;
}

/// A column holds one dataset, measured in one way. Files share one only if they share their conditions.
std::vector<Entries> columns_of(const Entries& entries) {
    std::map<std::string, std::string> first_file;
    std::map<std::string, int> copies;
    const auto keys = swept_keys_of(entries);
    return group_by(entries, [&](const Entry& entry) {
        auto key = first_file.try_emplace(entry.conditions, entry.facts[Fact::file]).first->second;
        for (std::size_t fact = 0; fact < Fact::threads; ++fact) {
            if (entry.swept_value(all_facts.at(fact).key) == nullptr) key += '\n' + entry.facts.at(fact);
        }
        return key + std::format("\n{}", copies[key + '\n' + row_key(entry, keys)]++);
    });
}

/// A key that only tells the columns apart, such as a swept dataset, has no place in the rows.
std::vector<std::string> row_keys_of(const Entries& entries, const std::vector<Entries>& columns) {
    auto keys = swept_keys_of(entries);
    std::erase_if(keys, [&](const std::string& key) {
        return std::ranges::all_of(columns,
                                   [&](const Entries& column) {
                                       return group_by(column, [&](const Entry& entry) {
                                                  return row_key(entry, {key}).substr(entry.method.size());
                                              }).size() == 1;
                                   }) &&
               !key.starts_with("method.");
    });
    return keys;
}

std::vector<std::string> headings_of(const Entries& entries, const std::vector<Entries>& columns,
                                     const std::vector<std::string>& keys) {
    std::vector<std::string> headings;
    for (const auto& column : columns) {
        const auto& facts = column.front()->facts;
        std::vector<std::string> marks;
        if (facts[Fact::captures] != "real")
            marks.push_back(facts[Fact::captures] == "none" ? "no camera" : facts[Fact::captures]);
        if (!facts[Fact::subset].empty()) marks.emplace_back("subset");
        const bool rows_name_model = std::ranges::count(keys, all_facts[Fact::model].key) > 0 &&
                                     column.front()->swept_value(all_facts[Fact::model].key) != nullptr;
        if (values_of(entries, Fact::model).size() > 1 && !rows_name_model) marks.push_back(facts[Fact::model]);
        const auto name = facts[Fact::dataset].empty() ? "unnamed data" : facts[Fact::dataset];
        headings.push_back(marks.empty() ? name : std::format("{} ({})", name, join(marks)));
    }
    const std::multiset all(headings.begin(), headings.end());
    for (int number = 1; auto& heading : headings) {
        if (all.count(heading) > 1) heading += std::format(" #{}", number);
        ++number;
    }
    return headings;
}

/// One number if the columns agree on it, since a mean over datasets was never measured.
Table::Cell capture_time(const Entries& row) {
    std::vector<std::string> times;
    for (const auto* entry : row) times.push_back(entry == nullptr ? "-" : with_decimals(entry->capture_s, 2));
    std::set distinct(times.begin(), times.end());
    distinct.erase("-");
    if (distinct.size() > 1) return join(times, " / ");
    return *distinct.begin() == "NaN" ? Table::Cell() : std::stod(*distinct.begin());
}

bool settings_differ(const Entries& row) {
    std::set<std::string> settings;
    for (const auto* entry : row) settings.insert(entry->runs.front()->parameters);
    return settings.size() > 1;
}

}  // namespace

bool has_several_datasets(const Study& study) { return group_by(pointers_to(study.runs), dataset_of).size() > 1; }

Table paper_table(const Study& study) {
    auto entries = pointers_to(study.over_seeds);
    for (const auto& survey : study.surveys)
        entries.insert(entries.end(), {&survey.best_fixed, &survey.best_per_scene});
    const auto columns = columns_of(entries);
    const auto keys = row_keys_of(entries, columns);
    const auto headings = headings_of(entries, columns, keys);

    Table table{.caption = "Top-1 accuracy, %: " + caption_of(entries), .columns = {{"method"}}};
    for (const auto& key : keys) table.columns.push_back({key});
    table.columns.push_back({"capture_s", 2});
    std::map<const Entry*, std::size_t> places;
    for (std::size_t place = 0; place < columns.size(); ++place) {
        const auto& column = columns[place];
        for (const auto* entry : column) places[entry] = place;
        table.columns.push_back({headings[place], 2});

        table.notes.push_back(headings[place] + ": " + full_caption_of(column));
    }

    std::set<std::string> unlike;
    for (const auto& group : group_by(entries, [&](const Entry& entry) { return row_key(entry, keys); })) {
        Entries across(columns.size());
        for (const auto* entry : group) across[places[entry]] = entry;
        auto& row = table.rows.emplace_back(Table::Row{group.front()->method});
        for (const auto& key : keys) row.push_back(swept_cell(*group.front(), key));
        row.push_back(capture_time(across));
        for (const auto* entry : across) row.push_back(entry == nullptr ? Table::Cell() : entry->score.accuracy);
        if (settings_differ(group)) unlike.insert(group.front()->method);
    }
    if (!unlike.empty())
        table.notes.push_back("The settings differ between columns for " + join({unlike.begin(), unlike.end()}) + ".");
    return table;
}

}  // namespace bracket
