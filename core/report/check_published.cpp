#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <set>

#include "core/report/check.hpp"
#include "core/report/oracles.hpp"

namespace bracket {
namespace {

/// Why a run is no reproduction of a figure, from the least reason to the greatest.
enum class Distance : std::uint8_t { none, settings, subset, model, data, simulated };

struct Candidate {
    const RunResults* run = nullptr;
    Distance distance = Distance::none;
    std::string reason;
    double accuracy = 0;
};

std::string spelt(Setting* setting, const std::string& fallback = "") {
    if (setting == nullptr) return fallback;
    std::vector<std::string> items;
    for (const auto* item : setting->items()) items.push_back(item->full_spelling());
    return join(items);
}

/// Names the first key of `expected` that has another value in `actual`. A number stands for a list of that length.
std::string other_setting(Setting& expected, Setting& actual, const std::string& prefix = "") {
    for (auto* key : expected.items()) {
        auto* found = actual.find(key->key());
        if (key->is_table()) {
            if (found == nullptr) continue;  // It is of a plugin that this method does not use.
            if (auto other = other_setting(*key, *found, prefix + key->key() + '.'); !other.empty()) return other;
        } else if (const bool is_count = key->key() == "templates" && found != nullptr &&
                                         spelt(key) == std::to_string(found->items().size());
                   !is_count && spelt(key) != spelt(found)) {
            return std::format("{}{} is not {}", prefix, key->key(), spelt(key));
        }
    }
    return {};
}

/// The figure's accuracy in a run, if it is a run of that method.
std::optional<double> measure(Published::Figure& figure, const RunResults& run, const Oracles* oracles) {
    const auto under_light = [&](const Score& overall, const std::map<std::string_view, Score>& by_light) {
        if (figure.light.empty()) return std::optional(overall.accuracy);
        return by_light.contains(figure.light) ? std::optional(by_light.at(figure.light).accuracy) : std::nullopt;
    };
    const auto of_marks = [&](const Marks& marks) { return under_light(score(marks), score_by_light(marks)); };
    if (oracles != nullptr) {
        if (figure.use == "mean-of-exposures") return of_marks(oracles->mean_of_exposures);
        if (figure.use == "best-fixed") return of_marks(oracles->best_fixed);
        if (figure.use == "fixed" && figure.exposure <= std::ssize(oracles->exposures))
            return under_light(oracles->exposures[figure.exposure - 1].overall,
                               oracles->exposures[figure.exposure - 1].by_light);
        if (figure.use != "best-cell") return std::nullopt;
        double best = 0;
        for (const auto& exposure : oracles->exposures) {
            for (const auto& [light, cell] : exposure.by_light) best = std::max(best, cell.accuracy);
        }
        return best;
    }
    if (run.policy + '+' + run.predictor != (figure.use == "fixed" ? "fixed+zero-shot" : figure.use))
        return std::nullopt;
    auto parameters = Setting::parse(run.parameters, run.name);
    if (figure.use == "fixed" && spelt(parameters.table("fixed").find("exposure")) != std::to_string(figure.exposure))
        return std::nullopt;
    // Another budget is another method.
    if (spelt(parameters.find("candidates"), "all") != spelt(figure.settings.find("candidates"), "all") ||
        spelt(parameters.find("budget")) != spelt(figure.settings.find("budget"))) {
        return std::nullopt;
    }
    return of_marks(mark(std::array{&run}));
}

/// What the run lacks of the figure's episodes, or has too many of.
std::string shortfall(const Published::Figure& figure, const RunResults& run) {
    const auto& dataset = figure.dataset;
    if (!run.subset.empty()) return run.subset;
    const std::set<std::string_view> lights(run.light.begin(), run.light.end());
    for (const auto& light : figure.light.empty() ? dataset.lights : std::vector{figure.light}) {
        if (!lights.contains(light)) return "without the light " + light;
    }
    if (const std::set<std::string_view> scenes(run.scene.begin(), run.scene.end());
        std::ssize(scenes) != dataset.scenes)
        return std::format("{} scenes, not {}", scenes.size(), dataset.scenes);
    if (const int repeats = std::ranges::max(run.repeat) + 1; run.policy == "auto" && repeats < dataset.auto_shots)
        return std::format("{} of {} auto shots", repeats, dataset.auto_shots);
    return {};
}

Candidate judge(Published::Figure& figure, const RunResults& run) {
    if (run.captures == "simulated") return {&run, Distance::simulated, "simulated data"};
    if (run.dataset != figure.dataset.name) return {&run, Distance::data, "other data: " + run.dataset};
    if (run.model != figure.model) return {&run, Distance::model, "a different model: " + run.model};
    if (const auto lack = shortfall(figure, run); !lack.empty()) return {&run, Distance::subset, "a subset: " + lack};
    auto parameters = Setting::parse(run.parameters, run.name);
    auto other = run.by_exposure.empty() ? other_setting(figure.settings, parameters) : "";
    if (std::ssize(run.class_ids) != figure.dataset.classes)
        other = std::format("{} classes, not {}", run.class_ids.size(), figure.dataset.classes);
    if (!other.empty()) return {&run, Distance::settings, "other settings: " + other};
    return {.run = &run};
}

const char* miss(double difference, bool settings_are_known) {
    if (!settings_are_known) return "differs, with our settings";
    return difference < 0 ? "regression" : "too high";
}

class Checker {
public:
    Checker(const Results& results, const Published& published) : results_(&results), published_(&published) {
        for (const auto& survey : results.surveys) oracles_.push_back(consult_oracles(std::array{&survey}));
    }

    /// Every run that reproduces the figure's conditions, or else the one that comes nearest.
    [[nodiscard]] std::vector<Candidate> candidates(Published::Figure figure) const {
        std::vector<Candidate> found;
        const auto consider = [&](const RunResults& run, const Oracles* oracles) {
            if (belongs_elsewhere(figure, run)) return;
            if (const auto accuracy = measure(figure, run, oracles))
                found.emplace_back(judge(figure, run)).accuracy = *accuracy;
        };
        for (const auto& run : results_->runs) consider(run, nullptr);
        for (std::size_t index = 0; index < oracles_.size(); ++index)
            consider(results_->surveys[index], &oracles_[index]);
        std::ranges::stable_sort(found, {}, &Candidate::distance);
        const auto exact = std::ranges::count(found, Distance::none, &Candidate::distance);
        found.resize(std::min<std::size_t>(found.size(), std::max<std::ptrdiff_t>(exact, 1)));
        return found;
    }

private:
    /// Whether the run is of another of the table's columns or models.
    [[nodiscard]] bool belongs_elsewhere(const Published::Figure& figure, const RunResults& run) const {
        return (run.captures == "none" && !figure.dataset.lights.empty()) ||
               std::ranges::any_of(published_->figures, [&](const Published::Figure& other) {
                   return (other.dataset.name == run.dataset && figure.dataset.name != run.dataset) ||
                          (other.model == run.model && figure.model != run.model);
               });
    }

    const Results* results_;
    const Published* published_;
    std::vector<Oracles> oracles_;
};

}  // namespace

Check check_against_published(const Results& results, const Published& published) {
    const Checker checker(results, published);
    Table table{.caption = "Against " + published.source,
                .columns = {{"figure"},
                            {"dataset"},
                            {"published", 2},
                            {"measured", 2},
                            {"difference", 2},
                            {"tolerance", 2},
                            {"verdict"},
                            {"run"}}};
    int compared = 0;
    int reproduced = 0;
    for (const auto& figure : published.figures) {
        const double share = figure.accuracy / 100;
        const double tolerance = 100 * 1.96 * std::sqrt(share * (1 - share) / figure.dataset.scenes);
        const auto dataset = figure.dataset.name + (figure.light.empty() ? "" : ", " + figure.light);
        const auto candidates = checker.candidates(figure);
        if (candidates.empty())
            table.rows.push_back({figure.name, dataset, figure.accuracy, {}, {}, tolerance, "not run", {}});
        for (const auto& [run, distance, reason, accuracy] : candidates) {
            const double difference = accuracy - figure.accuracy;
            const bool agrees = std::abs(difference) <= tolerance;
            const auto* verdict = agrees ? "reproduced" : miss(difference, published.settings_are_known);
            compared += distance == Distance::none ? 1 : 0;
            reproduced += distance == Distance::none && agrees ? 1 : 0;
            table.rows.push_back({figure.name, dataset, figure.accuracy, accuracy, difference, tolerance,
                                  distance == Distance::none ? verdict : reason, run->name});
        }
    }
    table.notes = {
        "The tolerance is the 95% sampling error of the published figure, 1.96 sqrt(p (1 - p) / scenes), in points.",
        std::format("Of {} rows, {} could be compared, and {} of those agree.", table.rows.size(), compared,
                    reproduced)};
    return {.table = table, .passed = compared > 0 && (reproduced == compared || !published.settings_are_known)};
}

}  // namespace bracket
