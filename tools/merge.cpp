#include "core/results/shards.hpp"
#include "tools/command.hpp"
#include "tools/run_sweep.hpp"

namespace bracket {
namespace {

int merge(const Arguments& arguments) {
    const std::filesystem::path out = arguments.operands.front();
    const auto results = merge_shards(out);
    publish(results, out);
    print_report(results);
    return 0;
}

const bool registered =
    add_command({.name = "merge",
                 .operands = "DIR",
                 .summary = "Joins the finished shards of a run into results.h5 and report.html; needs no model",
                 .examples = {"bracket merge results/runs/demo"},
                 .run = merge});

}  // namespace
}  // namespace bracket
