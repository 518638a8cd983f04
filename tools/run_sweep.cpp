#include "tools/run_sweep.hpp"

#include <algorithm>
#include <format>
#include <iostream>

#include "core/report/report.hpp"
#include "core/results/replace.hpp"
#include "core/results/score.hpp"
#include "core/results/shards.hpp"
#include "core/run/collect.hpp"
#include "core/run/gallery.hpp"
#include "core/run/scheduler.hpp"
#include "core/store/cache_space.hpp"
#include "core/store/file_lock.hpp"
#include "core/store/progress.hpp"
#include "core/store/stopwatch.hpp"
#include "sensors/io/files.hpp"
#include "tools/version.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t most_gallery_scenes = 100;

bool shoots_manually(const Run& run) { return run.is_survey || !run.method->takes_one_auto_shot(); }

}  // namespace

std::vector<Option> with_scenario_options(std::vector<Option> options) {
    options.insert(options.end(),
                   {{"set", "KEY=VALUE", "changes a key of the scenario; a method's key is method.NAME.KEY", true},
                    {"only", "METHOD", "takes just this method; may be repeated", true},
                    {"device", "DEVICE", "auto (the default), cpu, cuda or cuda:N"}});
    return options;
}

fs::path find_scenario(const std::string& typed) {
    if (auto own = resolve_path(typed); fs::exists(own) && !fs::is_directory(own)) return own;
    // "demo" or "scenarios/demo.toml", but not "demo.toml", which is more likely a file of the user's that is
    // elsewhere.
    const auto file = typed.starts_with("scenarios/") ? shipped(typed) : shipped("scenarios/" + typed + ".toml");
    if (!fs::is_regular_file(file)) {
        throw InputError(std::format("there is no file {}, and `bracket scenarios` lists none of that name", typed));
    }
    tell("Using " + file.string());
    return file;
}

Request request_of(const Arguments& arguments) {
    return {.file = find_scenario(arguments.operands.front()),
            .assignments = arguments.all("set"),
            .only = arguments.all("only")};
}

SweepOutcome run_sweep(const Sweep& sweep, Planner& planner, const fs::path& out, const Shard& shard) {
    std::ignore = cache_limit_bytes();
    // What the last point of a sweep would refuse must not wait for the hours that the first takes.
    if (sweep.scenarios.size() > 1) planner.for_each_plan([](const auto&... /*all*/) {});

    SweepOutcome outcome{.results = {.scenario = sweep.resolved,
                                     .version = version,
                                     .commit = commit,
                                     .shard = shard.index,
                                     .shards = shard.count}};
    auto& results = outcome.results;
    std::optional<FileLock> lock;
    std::int64_t views = 0;
    double running_s = 0;
    planner.for_each_plan([&](const Scenario& scenario, const Plan& plan, const Labels& labels) {
        if (!lock) {
            lock.emplace(out / "pieces" / std::format("lock-{}-of-{}", shard.index, shard.count));
            fs::remove(shard_file(out, shard.index, shard.count));  // Or a merge could take it for this run's.
        }
        if (sweep.scenarios.size() > 1) tell(scenario.swept().after("Sweep"));

        views -= plan.encoder->views_encoded();
        Failures failures;
        running_s += seconds_taken([&] { failures = run_episodes(plan, out, shard); });
        views += plan.encoder->views_encoded();

        std::string conditions;
        for (const auto& run : plan.runs) {
            if (failures.contains(&run)) {
                outcome.failed.push_back(run.name);
                continue;
            }
            auto& described = (run.is_survey ? results.surveys : results.runs)
                                  .emplace_back(describe_run(scenario, plan, run, labels));
            collect_episodes(described, plan, run, labels, out, shard);
            conditions = described.conditions;
        }
        if (shard.index > 0 || results.gallery.size() + scenario.gallery_scenes > most_gallery_scenes) return;
        for (auto& scene : make_gallery(plan, scenario.gallery_scenes, std::ranges::any_of(plan.runs, shoots_manually)))
            results.gallery.emplace_back(std::move(scene)).conditions = conditions;
    });
    tell(std::format("Encoded {} views in {}{}", views, format_duration(running_s),
                     views > 0 ? std::format(" ({:.1f} a second)", static_cast<double>(views) / running_s) : ""));
    if (shard.count == 1) {
        publish(results, out);
    } else if (outcome.failed.empty()) {
        write_results(shard_file(out, shard.index, shard.count), results);
        tell(std::format("Finished the shard {}/{}. When all have, run `bracket merge {}`", shard.index, shard.count,
                         out.string()));
    }
    return outcome;
}

void publish(const Results& results, const fs::path& out) {
    if (const auto earlier = replace_results(out, results); !earlier.empty())
        tell("Moved the earlier results to " + earlier.string());
    if (results.runs.empty()) {
        fs::remove(out / "report.html");
        return;
    }
    write_file(out / "report.html", html_report({results}));
    tell(std::format("Wrote {} and {}", (out / "results.h5").string(), (out / "report.html").string()));
}

void print_report(const Results& results) {
    if (results.runs.empty()) return;
    std::cout << text_report(results) << std::flush;
    const auto is_near_chance = [](const RunResults& run) {
        const double chance = 100.0 / static_cast<double>(run.class_ids.size());
        return score(run).accuracy <= chance + ((100 - chance) / 10);
    };
    const auto is_clean_and_near_chance = [&](const RunResults& run) {
        return run.captures == "none" && is_near_chance(run);
    };
    if (std::ranges::any_of(results.runs, is_clean_and_near_chance)) {
        tell(
            "hint: accuracy on clean photographs is near chance, which usually means wrong labels. Check that each "
            "folder is named for what it shows, and that data.classes and the model's labels match the folders.");
    } else if (score(results.runs.front()).scenes >= 5 && std::ranges::all_of(results.runs, is_near_chance)) {
        tell(
            "hint: every method is near chance, so the labels may be wrong. If there are clean photographs, data.kind "
            "= \"photos\" with the method zero-shot shows whether they are.");
    }
}

}  // namespace bracket
