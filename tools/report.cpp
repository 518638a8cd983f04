#include "core/report/report.hpp"

#include <iostream>

#include "core/report/table.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"
#include "tools/command.hpp"

namespace bracket {
namespace {

/// What --format says, or else what the output's extension does.
std::string format_of(const Arguments& arguments) {
    auto formats = table_formats();
    formats.emplace_back("html");
    const std::map<std::string, std::string> by_extension{
        {".csv", "csv"}, {".json", "json"}, {".md", "markdown"}, {".tex", "latex"}, {".html", "html"}};
    const auto implied = by_extension.find(extension_of(arguments.get("out", "")));
    return arguments.has("format") || implied == by_extension.end() ? arguments.choice("format", formats)
                                                                    : implied->second;
}

int report(const Arguments& arguments) {
    const auto format = format_of(arguments);
    const auto table = arguments.has("table") ? arguments.choice("table", table_names()) : "";
    if (format == "html" && !table.empty()) throw InputError("--table does not go with html, which has every table");
    if (extension_of(arguments.get("out", "")) == ".h5")
        throw InputError("--out names the report to write, not results");
    std::vector<Results> files;
    for (const auto& path : arguments.operands) files.push_back(read_results(path));
    const auto text = format == "html" ? html_report(files) : table_report(files, table, format);
    if (arguments.has("out")) {
        write_file(arguments.required("out"), text);
    } else {
        std::cout << text;
    }
    return 0;
}

const bool registered =
    add_command({.name = "report",
                 .operands = "RESULTS...",
                 .summary = "Makes tables or a web page of results.h5 files, or of the folders that hold them",
                 .options = {{"format", "FORMAT", "table (the default), csv, json, markdown, latex or html"},
                             {"table", "TABLE", "summary, lights, seeds, pairs, latency, oracles, exposures or paper"},
                             {"out,o", "FILE", "writes this file; its extension sets the default format"}},
                 .examples = {"bracket report results/runs/demo --format csv > demo.csv",
                              "bracket report results/runs/demo --table pairs",
                              "bracket report results/runs/demo results/runs/screen -o both.html"},
                 .run = report});

}  // namespace
}  // namespace bracket
