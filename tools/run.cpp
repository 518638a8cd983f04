#include <cmath>
#include <format>
#include <iostream>
#include <regex>

#include "core/report/table.hpp"
#include "core/results/shards.hpp"
#include "core/run/estimate.hpp"
#include "core/store/cache_space.hpp"
#include "core/store/progress.hpp"
#include "tools/run_sweep.hpp"
#include "tools/slurm.hpp"

namespace bracket {
namespace {

constexpr int shard_limit = 10'000;

Shard read_shard(const std::string& text) {
    std::smatch parts;
    if (text.size() < 12 && std::regex_match(text, parts, std::regex(R"((\d{1,5})/(\d{1,5}))"))) {
        const Shard shard{.index = std::stoi(parts[1]), .count = std::stoi(parts[2])};
        if (shard.index < shard.count && shard.count <= shard_limit) return shard;
    }
    throw InputError(
        std::format("--shard: expected I/N, with I from 0 to N - 1 and N up to {}, not '{}'", shard_limit, text));
}

void print_estimate(const Estimate& estimate) {
    Table table{.caption = std::format("{} runs", estimate.runs.size()),
                .columns = {{"run"}, {"episodes"}, {"episodes_left"}, {"views_to_encode"}}};
    for (const auto& [name, episodes, left, views] : estimate.runs)
        table.rows.push_back({name, static_cast<std::int64_t>(episodes), static_cast<std::int64_t>(left),
                              std::int64_t{std::llround(views)}});
    table.notes = {std::format("Views to encode: {}{:.0f}", estimate.is_sampled ? "about " : "", estimate.views),
                   std::format("Views through the first blocks only: {:.0f}", estimate.shallow_views),
                   std::format("Cache space: {} more, of a limit of {}", format_bytes(estimate.cache_bytes),
                               format_bytes(static_cast<double>(cache_limit_bytes()))),
                   "Estimated time: " + format_duration(estimate.seconds)};
    std::cout << render(table, "table");
}

int run(const Arguments& arguments) {
    auto request = request_of(arguments);
    Placement placement{.device = arguments.get("device", "auto")};
    const std::filesystem::path out = arguments.get("out", "results/runs" / request.file.stem());
    const auto shard = read_shard(arguments.get("shard", "0/1"));
    if (arguments.has("sbatch") && !arguments.has("slurm")) throw InputError("--sbatch needs --slurm N");
    if (arguments.has("slurm") && !arguments.has("dry-run")) {
        if (arguments.has("shard")) throw InputError("give either --slurm or --shard");
        const auto tasks = arguments.whole_numbers("slurm", "");
        if (tasks.size() != 1 || tasks[0] < 1 || tasks[0] > shard_limit)
            throw InputError(std::format("--slurm: expected 1 to {} tasks", shard_limit));
        submit_to_slurm({request, placement.device, out, tasks[0], arguments.all("sbatch")});
        return 0;
    }
    std::optional<Pin> pin;
    if (arguments.has("pinned")) pin.emplace(arguments.required("pinned")).apply(request, placement);
    const Sweep sweep(request);
    Planner planner(sweep, placement);
    if (pin) pin->verify(planner);
    if (arguments.has("dry-run")) {
        print_estimate(estimate_work(sweep, planner, out, shard));
        return 0;
    }
    const auto [results, failed] = run_sweep(sweep, planner, out, shard);
    if (shard.count == 1) print_report(results);
    // A script that shards and then merges must work with one shard too.
    if (shard.count == 1 && arguments.has("shard") && failed.empty()) write_results(shard_file(out, 0, 1), results);
    if (!failed.empty()) tell("error: there are no results for " + join(failed, "; "));
    return failed.empty() ? 0 : 1;
}

const bool registered = add_command(
    {.name = "run",
     .operands = "SCENARIO",
     .summary = "Runs or resumes a scenario, prints its table, and writes results.h5 and report.html",
     .options = with_scenario_options(
         {{"out,o", "DIR", "where results go; the default is results/runs/ and the scenario's name"},
          {"dry-run", "", "prints the runs, the views still to encode, the cache space and the time, and runs nothing"},
          {"shard", "I/N", "runs one Nth of the episodes, with I counted from 0; `bracket merge` joins them"},
          {"slurm", "N", "submits N shards as a job array, and a merge that waits for them"},
          {"sbatch", "OPTIONS", "passes options on to sbatch; may be repeated", true},
          {"pinned", "DIR", "for the tasks of --slurm: the folder that it pinned"}}),
     .examples = {"bracket run demo", "bracket run my-scenario.toml --out my-results",
                  "bracket run demo --only mvp --set method.mvp.mvp.keep=1",
                  "bracket run demo --set 'sweep.seed=[0,1,2]' --dry-run",
                  "bracket run papers/mvp --slurm 8 --sbatch='--gres=gpu:1 --cpus-per-task=16 --time=1:00:00'"},
     .run = run});

}  // namespace
}  // namespace bracket
