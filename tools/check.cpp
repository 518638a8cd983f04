#include "core/report/check.hpp"

#include <algorithm>
#include <iostream>

#include "sensors/io/files.hpp"
#include "tools/command.hpp"

namespace bracket {
namespace fs = std::filesystem;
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
    // A run's folder is often named after the table that it is checked against, and must not stand in for it.
    const bool is_shipped =
        against.find('/') == std::string::npos && fs::exists(shipped("published") / (against + ".toml"));
    const bool is_results =
        !is_shipped && extension_of(against) != ".toml" && (fs::exists(against) || extension_of(against) == ".h5");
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
     .options = {{"against", "FILE", "a published table's name, such as mvp, or its file; or earlier results"},
                 table_format_option()},
     .examples = {"bracket check results/runs/mvp --against mvp",
                  "bracket check results/runs/demo --against before/results.h5"},
     .run = check});

}  // namespace
}  // namespace bracket
