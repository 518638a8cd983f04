#include <iostream>

#include "core/results/summary.hpp"
#include "tools/command.hpp"

namespace bracket {
namespace {

int report(const Arguments& arguments) {
    const auto format = arguments.choice("format", {"table", "csv"});
    std::vector<RunResults> runs;
    for (const std::filesystem::path path : arguments.operands) {
        for (auto& run : read_results(is_directory(path) ? path / "results.h5" : path).runs)
            runs.push_back(std::move(run));
    }
    std::cout << (format == "csv" ? summary_csv(runs) : summary_table(runs));
    return 0;
}

const bool registered = add_command({.name = "report",
                                     .operands = "RESULTS...",
                                     .summary = "Summarises results.h5 files, or the folders that hold them",
                                     .options = {{"format", "FORMAT", "table (the default) or csv"}},
                                     .examples = {"bracket report results/runs/demo --format csv > demo.csv"},
                                     .run = report});

}  // namespace
}  // namespace bracket
