#include "tools/run_scenario.hpp"

#include <chrono>
#include <format>

#include "core/encode/prices.hpp"
#include "core/plan/plan.hpp"
#include "core/run/merge.hpp"
#include "core/run/scheduler.hpp"
#include "core/store/file_lock.hpp"
#include "core/store/progress.hpp"
#include "tools/version.hpp"

namespace bracket {
namespace {

Failures run_and_tell(const Plan& plan, const std::filesystem::path& out) {
    const auto start = std::chrono::steady_clock::now();
    const auto views_before = plan.encoder->views_encoded();
    auto failures = run_episodes(plan, out);
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    const auto views = plan.encoder->views_encoded() - views_before;
    tell(std::format("Encoded {} views in {}{}", views, format_duration(seconds),
                     views > 0 ? std::format(" ({:.1f} a second)", static_cast<double>(views) / seconds) : ""));
    return failures;
}

}  // namespace

ScenarioOutcome run_scenario(const Scenario& scenario, const std::string& device, const std::filesystem::path& out) {
    const auto backend = Backend::choose(device, scenario.model.precision);
    auto [dataset, labels] = scenario.data.open();
    const auto plan = make_plan(scenario, std::move(dataset), labels.classes, backend);

    const FileLock lock(out / "pieces" / "lock");
    std::map<Augment, Prices> prices;
    for (const auto& method : scenario.methods)
        prices.try_emplace(method.view_style.augment, *plan.encoder, method.view_style.augment);
    const auto failures = run_and_tell(plan, out);

    Results results{.scenario = scenario.resolved(), .version = version, .commit = commit};
    std::vector<std::string> failed;
    for (const auto& run : plan.runs) {
        if (failures.contains(&run)) {
            failed.push_back(run.method->name);
        } else {
            results.runs.push_back(merge_run(plan, run, labels, prices.at(run.method->view_style.augment), out));
        }
    }
    if (const auto earlier = publish_results(out, results); !earlier.empty())
        tell("Moved the earlier results to " + earlier.string());
    if (!results.runs.empty()) tell("Wrote " + (out / "results.h5").string());
    return {.runs = std::move(results.runs), .failed = std::move(failed)};
}

}  // namespace bracket
