#include <iostream>

#include "core/report/tables.hpp"
#include "tools/command.hpp"

namespace bracket {
namespace {

int report(const Arguments& arguments) {
    const auto format = arguments.choice("format", table_formats());
    std::vector<Results> files;
    for (const auto& path : arguments.operands) files.push_back(read_results(path));
    std::cout << render(summary_table(study_of(files)), format);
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
