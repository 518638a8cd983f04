#include <format>
#include <iostream>

#include "core/encode/prices.hpp"
#include "core/report/table.hpp"
#include "core/run/collect.hpp"
#include "core/run/method_episode.hpp"
#include "tools/run_scenario.hpp"

namespace bracket {
namespace {

/// So that the camera's time neither counts nor overlaps the encoder's.
void render_ahead(const Plan& plan, const Run& run, Stage& stage) {
    MethodEpisode episode(plan, run, stage, {});
    const bool is_auto = run.method->policy().source.name == "auto";
    for (const auto& frame : is_auto ? Frames{episode.shoot_auto()} : episode.shoot(episode.candidates()))
        episode.pixels(frame);
}

Table::Row time_run(const Plan& plan, const Run& run, std::size_t most_episodes) {
    Prices prices(*plan.encoder, run.method->view_style);
    const auto stream = streams_of(plan).front();
    const auto episodes = std::min(most_episodes, stream.scenes.size());
    double priced_s = 0;
    double timed_s = 0;
    Tensors state;
    // The first episode is played twice, since a process prepares its kernels in it.
    for (std::size_t turn = 0; turn <= episodes; ++turn) {
        Stage stage(plan, plan.dataset.scenes[stream.scenes[turn % episodes]], stream.light, 0, /*uses_cache=*/false);
        render_ahead(plan, run, stage);
        const double camera_before_s = stage.camera_s();
        const auto start = std::chrono::steady_clock::now();
        const auto outcome =
            MethodEpisode(plan, run, stage, [&]() -> Tensors& { return state; }).play("under the stopwatch");
        if (turn == 0) continue;
        timed_s += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() -
                   (stage.camera_s() - camera_before_s);
        priced_s += compute_seconds(outcome, prices);
    }
    const auto count = static_cast<double>(episodes);
    return {run.name, static_cast<std::int64_t>(episodes), priced_s / count, timed_s / count,
            100 * ((priced_s / timed_s) - 1)};
}

int stopwatch(const Arguments& arguments) {
    const auto format = arguments.choice("format", table_formats());
    const int episodes = std::max(arguments.whole_numbers("episodes", "3").front(), 1);
    const Sweep sweep(request_of(arguments));
    Table table{.caption = "One episode at a time, with nothing cached and the frames already taken",
                .columns = {{"run"}, {"episodes"}, {"compute_s", 4}, {"stopwatch_s", 4}, {"error_percent", 1}}};
    Planner(sweep, {.device = arguments.get("device", "auto")})
        .for_each_plan([&](const Scenario& /*scenario*/, const Plan& plan, const Labels& /*labels*/) {
            for (const auto& run : plan.runs) {
                if (!run.failure.empty()) throw std::runtime_error(run.failure);
                if (!run.is_survey) table.rows.push_back(time_run(plan, run, episodes));
            }
        });
    std::cout << render(table, format);
    return 0;
}

const bool registered = add_command(
    {.name = "stopwatch",
     .operands = "SCENARIO",
     .summary = "Times each method's episodes alone and uncached, beside the compute_s that a run reports",
     .options = with_scenario_options({{"episodes", "N", "how many to time for each method; the default is 3"},
                                       {"format", "FORMAT", "table (the default), csv, json, markdown or latex"}}),
     .examples = {"bracket stopwatch scenarios/demo.toml --only lens"},
     .run = stopwatch});

}  // namespace
}  // namespace bracket
