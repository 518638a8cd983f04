#include <chrono>
#include <format>
#include <iostream>

#include "core/encode/prices.hpp"
#include "core/plan/plan.hpp"
#include "core/results/summary.hpp"
#include "core/run/merge.hpp"
#include "core/run/scheduler.hpp"
#include "core/store/file_lock.hpp"
#include "core/store/progress.hpp"
#include "tools/command.hpp"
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

int run(const Arguments& arguments) {
    const std::filesystem::path file = arguments.operands.front();
    const Scenario scenario(file, arguments.all("set"), arguments.all("only"));
    const auto backend = Backend::choose(arguments.get("device", "auto"), scenario.model.precision);
    auto [dataset, labels] = scenario.data.open();
    const auto plan = make_plan(scenario, std::move(dataset), labels.classes, backend);

    const std::filesystem::path out = arguments.get("out", "results/runs" / file.stem());
    const FileLock lock(out / "pieces" / "lock");
    const Prices prices(*plan.encoder);
    const auto failures = run_and_tell(plan, out);

    Results results{.scenario = scenario.resolved(), .version = version, .commit = commit};
    std::vector<std::string> failed;
    for (const auto& run : plan.runs) {
        if (failures.contains(&run)) {
            failed.push_back(run.method->name);
        } else {
            results.runs.push_back(merge_run(plan, run, labels, prices, out));
        }
    }
    if (!results.runs.empty()) {
        if (const auto earlier = publish_results(out, results); !earlier.empty())
            tell("Moved the earlier results to " + earlier.string());
        tell("Wrote " + (out / "results.h5").string());
        std::cout << summary_table(results.runs) << std::flush;
    }
    if (!failed.empty()) tell("error: there are no results for " + join(failed));
    return failed.empty() ? 0 : 1;
}

const bool registered = add_command(
    {.name = "run",
     .operands = "SCENARIO",
     .summary = "Runs or resumes a scenario, prints its table, and writes results.h5",
     .options = {{"out,o", "DIR", "where results go; the default is results/runs/ and the scenario's name"},
                 {"set", "KEY=VALUE", "changes a key of the scenario; a method's key is method.NAME.KEY", true},
                 {"only", "METHOD", "runs just this method; may be repeated", true},
                 {"device", "DEVICE", "auto (the default), cpu, cuda or cuda:N"}},
     .examples = {"bracket run scenarios/demo.toml",
                  "bracket run scenarios/demo.toml --only mvp --set method.mvp.mvp.keep=1"},
     .run = run});

}  // namespace
}  // namespace bracket
