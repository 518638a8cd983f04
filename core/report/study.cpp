#include "core/report/study.hpp"

#include <algorithm>
#include <format>
#include <numeric>
#include <set>

#include "sensors/base/error.hpp"

namespace bracket {
namespace {

void add_once(std::vector<std::string>& values, const std::string& value) {
    if (std::ranges::find(values, value) == values.end()) values.push_back(value);
}

Entry describe(const RunResults& run, std::size_t file) {
    const std::set<std::string_view> lights(run.light.begin(), run.light.end());
    Entry entry{.runs = {&run},
                .method = run.method,
                .facts = {run.model, std::to_string(run.class_ids.size()), run.captures,
                          join({lights.begin(), lights.end()}, " "), run.precision, run.device, run.dataset, run.subset,
                          std::to_string(run.threads), std::to_string(run.seed), std::to_string(file)}};
    for (std::size_t index = 0; index < run.swept_keys.size(); ++index)
        entry.swept.emplace_back(run.swept_keys[index], run.swept_values[index]);
    entry.conditions = run.conditions;
    return entry;
}

std::vector<Entry> join_seeds(const std::vector<Entry>& entries) {
    const auto all_but_seed = [](const Entry& entry) {
        auto facts = entry.facts;
        auto key = entry.method + '\n' + (entry.swept_value("seed") == nullptr ? entry.conditions : "");
        facts[Fact::seed].clear();
        for (const auto& [name, value] : entry.swept) key += name == "seed" ? "" : std::format("\n{}={}", name, value);
        return key + join({facts.begin(), facts.end()}, "\n");
    };
    std::vector<Entry> joined;
    for (const auto& seeds : group_by(pointers_to(entries), all_but_seed)) {
        auto& entry = joined.emplace_back(*seeds.front());
        std::erase_if(entry.swept, [](const auto& setting) { return setting.first == "seed"; });
        entry.facts[Fact::seed] = join(values_of(seeds, Fact::seed), " ");
        for (const auto* other : std::span(seeds).subspan(1)) {
            entry.runs.push_back(other->runs.front());
            entry.conditions += ' ' + other->conditions;
        }
    }
    return joined;
}

void measure(Entry& entry) {
    entry.marks = mark(entry.runs);
    entry.score = score(entry.marks);
    const auto mean = [&](auto column) {
        double sum = 0;
        double count = 0;
        for (const auto* run : entry.runs) {
            sum = std::accumulate((run->*column).begin(), (run->*column).end(), sum);
            count += static_cast<double>((run->*column).size());
        }
        return sum / count;
    };
    entry.capture_s = mean(&RunResults::capture_s);
    entry.compute_s = mean(&RunResults::compute_s);
    entry.shots = mean(&RunResults::shots);
    entry.views = mean(&RunResults::views);
    entry.overhead_s = entry.shots * entry.runs.front()->shot_overhead_s;
}

Survey consult(const Entry& described) {
    Survey survey{.oracles = consult_oracles(described.runs)};
    const auto oracle = [&](const char* name, const Marks& marks) {
        auto entry = described;
        entry.method = name;
        entry.marks = marks;
        entry.score = score(marks);
        return entry;
    };
    survey.mean_of_exposures = oracle("mean of exposures", survey.oracles.mean_of_exposures);
    survey.best_fixed = oracle("best fixed (Oracle-F)", survey.oracles.best_fixed);
    survey.best_fixed.capture_s = described.runs.front()->shutters_s.at(survey.oracles.best - 1);
    survey.cross_validated = oracle("best fixed, cross-validated", survey.oracles.cross_validated);
    survey.best_per_scene = oracle("best per scene (Oracle-S)", survey.oracles.best_per_scene);
    return survey;
}

}  // namespace

const std::string* Entry::swept_value(std::string_view key) const {
    const auto found = std::ranges::find_if(swept, [&](const auto& setting) { return setting.first == key; });
    return found == swept.end() ? nullptr : &found->second;
}

Study study_of(std::span<const Results> files) {
    Study study;
    std::vector<Entry> surveys;
    for (std::size_t number = 1; const auto& results : files) {
        for (const auto& run : results.runs) {
            if (!run.scene.empty()) study.runs.push_back(describe(run, number));
        }
        for (const auto& survey : results.surveys) {
            if (!survey.by_exposure.empty() && !survey.isos.empty()) surveys.push_back(describe(survey, number));
        }
        ++number;
    }
    study.over_seeds = join_seeds(study.runs);
    std::ranges::for_each(study.runs, measure);
    std::ranges::for_each(study.over_seeds, measure);
    for (const auto& survey : join_seeds(surveys)) study.surveys.push_back(consult(survey));
    return study;
}

Entries pointers_to(const std::vector<Entry>& entries) {
    Entries pointers;
    for (const auto& entry : entries) pointers.push_back(&entry);
    return pointers;
}

std::vector<Entries> group_by(const Entries& entries, const std::function<std::string(const Entry&)>& key) {
    std::map<std::string, std::size_t> places;
    std::vector<Entries> groups;
    for (const auto* entry : entries) {
        const auto [place, is_new] = places.try_emplace(key(*entry), groups.size());
        if (is_new) groups.emplace_back();
        groups[place->second].push_back(entry);
    }
    return groups;
}

std::vector<std::string> swept_keys_of(const Entries& entries) {
    std::vector<std::string> keys;
    for (const auto* entry : entries) {
        for (const auto& [key, value] : entry->swept) add_once(keys, key);
    }
    return keys;
}

std::vector<std::string> values_of(const Entries& entries, std::size_t fact) {
    std::vector<std::string> values;
    for (const auto* entry : entries) add_once(values, entry->facts.at(fact));
    return values;
}

bool needs_column(const Entries& entries, std::size_t fact) {
    const auto lacks_key = [&](const Entry* entry) { return entry->swept_value(all_facts.at(fact).key) == nullptr; };
    return values_of(entries, fact).size() > 1 && std::ranges::any_of(entries, lacks_key);
}

std::vector<int> distinct_kept(const RunResults& run, std::size_t row) {
    if (run.kept.empty()) return {};
    std::vector<int> numbers;
    for (const int number : run.kept[row]) {
        if (number >= 0 && std::ranges::count(numbers, number) == 0) numbers.push_back(number);
    }
    return numbers;
}

}  // namespace bracket
