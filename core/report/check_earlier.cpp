#include <algorithm>
#include <cmath>
#include <format>

#include "core/report/check.hpp"
#include "core/results/score.hpp"
#include "core/store/hash.hpp"

namespace bracket {
namespace {

/// Two runs' answers in the episodes that both have.
struct Pairing {
    struct Scene {
        double episodes = 0;
        double right_before = 0;
        double right_now = 0;
    };
    std::map<std::string_view, Scene> scenes;
    std::size_t episodes = 0;
    std::int64_t changed = 0;
    std::int64_t lost = 0;
    std::int64_t gained = 0;

    Pairing(const RunResults& before, const RunResults& now) {
        std::map<std::tuple<std::string_view, std::string_view, int>, std::size_t> rows_now;
        for (std::size_t row = 0; row < now.scene.size(); ++row)
            rows_now[{now.scene[row], now.light[row], now.repeat[row]}] = row;
        for (std::size_t row = 0; row < before.scene.size(); ++row) {
            const auto other = rows_now.find({before.scene[row], before.light[row], before.repeat[row]});
            if (other == rows_now.end()) continue;
            const bool was_right = before.predicted[row] == before.label[row];
            const bool is_right = now.predicted[other->second] == now.label[other->second];
            ++episodes;
            changed += before.class_ids[before.predicted[row]] != now.class_ids[now.predicted[other->second]] ? 1 : 0;
            lost += was_right && !is_right ? 1 : 0;
            gained += is_right && !was_right ? 1 : 0;
            auto& scene = scenes[before.scene[row]];
            scene.episodes += 1;
            scene.right_before += was_right ? 1 : 0;
            scene.right_now += is_right ? 1 : 0;
        }
    }

    /// The mean over scenes, in percent.
    [[nodiscard]] double accuracy(double Scene::* right) const {
        double sum = 0;
        for (const auto& [name, scene] : scenes) sum += scene.*right / scene.episodes;
        return 100 * sum / static_cast<double>(scenes.size());
    }

    /// The loss, in points, that chance exceeds one time in twenty if each scene's change could have gone either way.
    [[nodiscard]] double chance_loss() const {
        double squares = 0;
        for (const auto& [name, scene] : scenes)
            squares += std::pow((scene.right_now - scene.right_before) / scene.episodes, 2);
        return 100 * 1.645 * std::sqrt(squares) / static_cast<double>(scenes.size());
    }
};

/// Why the two cannot stand for each other, or nothing.
std::string obstacle(const RunResults& before, const RunResults& now, const Pairing& pairing) {
    if (now.captures != before.captures) return now.captures == "none" ? "plain photographs" : now.captures + " data";
    if (pairing.episodes == 0) return "other data: " + now.dataset;
    if (now.model_hash != before.model_hash) return "a different model: " + now.model;
    if (now.class_ids != before.class_ids) return "other classes";
    if (pairing.episodes < before.scene.size())
        return std::format("a subset: {} of {} episodes", pairing.episodes, before.scene.size());
    if (now.data_hash != before.data_hash) return "other data: " + now.dataset;
    if (now.studio != before.studio) return "other data: another camera or rig";
    const auto exposures = [](const RunResults& run) { return hash_of(run.isos, run.shutters_s, run.apertures); };
    return exposures(now) == exposures(before) ? "" : "other data: other exposures";
}

void compare(Check& check, const RunResults& before, const RunResults& now) {
    const Pairing pairing(before, now);
    const double accuracy_before = pairing.accuracy(&Pairing::Scene::right_before);
    const double accuracy_now = pairing.accuracy(&Pairing::Scene::right_now);
    const bool is_exact = now.seed == before.seed && now.device == before.device && now.precision == before.precision;
    const double tolerance = is_exact ? 0 : pairing.chance_loss();
    const bool is_worse = accuracy_now < accuracy_before - tolerance - 1e-9;
    auto verdict = obstacle(before, now, pairing);
    check.passed &= verdict.empty() && !is_worse;
    if (verdict.empty() && is_worse) verdict = "regression";
    if (verdict.empty()) verdict = pairing.changed + pairing.lost + pairing.gained == 0 ? "same" : "changed";
    check.table.rows.push_back({before.name, accuracy_before, accuracy_now, accuracy_now - accuracy_before, tolerance,
                                pairing.changed, pairing.lost, pairing.gained, verdict});
}

void compare_all(Check& check, const std::vector<RunResults>& earlier, const std::vector<RunResults>& runs) {
    const auto accuracy = [](const RunResults& run) { return score(run).accuracy; };
    for (const auto& before : earlier) {
        for (const auto& now : runs) {
            if (now.name == before.name) compare(check, before, now);
        }
        if (std::ranges::count(runs, before.name, &RunResults::name) > 0) continue;
        check.table.rows.push_back({before.name, accuracy(before), {}, {}, {}, {}, {}, {}, "not run"});
        check.passed = false;
    }
    for (const auto& now : runs) {
        if (std::ranges::count(earlier, now.name, &RunResults::name) == 0)
            check.table.rows.push_back({now.name, {}, accuracy(now), {}, {}, {}, {}, {}, "new"});
    }
}

/// Surveys as runs in which each exposure is a further repeat.
std::vector<RunResults> unrolled(const std::vector<RunResults>& surveys) {
    auto runs = surveys;
    for (std::size_t index = 0; index < runs.size(); ++index) {
        const auto& survey = surveys[index];
        auto& run = runs[index];
        visit_episode_columns([](const char* /*name*/, auto& column) { column.clear(); }, run);
        for (std::size_t row = 0; row < survey.by_exposure.size(); ++row) {
            for (auto repeat = survey.repeat[row] * static_cast<int>(survey.isos.size());
                 const int predicted : survey.by_exposure[row]) {
                ++repeat;
                if (predicted < 0) continue;
                run.scene.push_back(survey.scene[row]);
                run.light.push_back(survey.light[row]);
                run.repeat.push_back(repeat);
                run.label.push_back(survey.label[row]);
                run.predicted.push_back(predicted);
            }
        }
    }
    return runs;
}

}  // namespace

Check check_against_earlier(const Results& results, const Results& earlier) {
    Check check{
        .table =
            {.caption = std::format("Against earlier results, from Bracket {} ({})", earlier.version, earlier.commit),
             .columns = {{"run"},
                         {"earlier", 2},
                         {"measured", 2},
                         {"difference", 2},
                         {"tolerance", 2},
                         {"changed"},
                         {"lost"},
                         {"gained"},
                         {"verdict"}},
             .notes =
                 {"`changed` counts the episodes with another prediction. With the same seed, device and precision, "
                  "the tolerance is 0.",
                  "Otherwise it is the loss that a one-sided sign test over the scenes puts down to chance, at 5%."}},
        .passed = !earlier.runs.empty()};
    compare_all(check, earlier.runs, results.runs);
    compare_all(check, unrolled(earlier.surveys), unrolled(results.surveys));
    return check;
}

}  // namespace bracket
