#include <iostream>

#include "core/report/table.hpp"
#include "core/run/timing.hpp"
#include "tools/run_sweep.hpp"

namespace bracket {
namespace {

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
                if (run.is_survey) continue;
                const auto [count, priced_s, timed_s] = time_episodes(plan, run, episodes);
                table.rows.push_back(
                    {run.name, static_cast<std::int64_t>(count), priced_s, timed_s, 100 * ((priced_s / timed_s) - 1)});
            }
        });
    std::cout << render(table, format);
    return 0;
}

const bool registered =
    add_command({.name = "stopwatch",
                 .operands = "SCENARIO",
                 .summary = "Times each method's episodes alone and uncached, beside the compute_s that a run reports",
                 .options = with_scenario_options(
                     {{"episodes", "N", "how many to time for each method; the default is 3"}, table_format_option()}),
                 .examples = {"bracket stopwatch demo --only lens"},
                 .run = stopwatch});

}  // namespace
}  // namespace bracket
