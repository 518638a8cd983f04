#include <iostream>

#include "core/plan/scenario.hpp"
#include "core/report/report.hpp"
#include "core/store/progress.hpp"
#include "tools/command.hpp"
#include "tools/run_scenario.hpp"

namespace bracket {
namespace {

int run(const Arguments& arguments) {
    const std::filesystem::path file = arguments.operands.front();
    const auto [runs, failed] =
        run_scenario(Scenario(file, arguments.all("set"), arguments.all("only")), arguments.get("device", "auto"),
                     arguments.get("out", "results/runs" / file.stem()));
    std::cout << text_report({.runs = runs}) << std::flush;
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
