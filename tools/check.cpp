#include "core/report/check.hpp"

#include <algorithm>
#include <iostream>

#include "sensors/io/files.hpp"
#include "tools/command.hpp"

namespace bracket {
namespace {

int check(const Arguments& arguments) {
    const auto format = arguments.choice("format", table_formats());
    const auto against = arguments.required("against");
    Results results;
    for (const auto& path : arguments.operands) {
        auto more = read_results(path);
        std::ranges::move(more.runs, std::back_inserter(results.runs));
        std::ranges::move(more.surveys, std::back_inserter(results.surveys));
    }
    const bool is_results =
        extension_of(against) != ".toml" && (std::filesystem::exists(against) || extension_of(against) == ".h5");
    const auto [table, passed] =
        is_results ? check_against_earlier(results, read_results(against))
                   : check_against_published(results, Published(find_profile("published", against, against)));
    std::cout << render(table, format);
    return passed ? 0 : 1;
}

const bool registered = add_command(
    {.name = "check",
     .operands = "RESULTS...",
     .summary = "Compares results with published figures or an earlier run, and exits with 1 on a regression",
     .options = {{"against", "FILE", "a table in results/published/, by its path or name; or earlier results"},
                 {"format", "FORMAT", "table (the default), csv, json, markdown or latex"}},
     .examples = {"bracket check results/runs/mvp --against mvp",
                  "bracket check results/runs/demo --against before/results.h5"},
     .run = check});

}  // namespace
}  // namespace bracket
