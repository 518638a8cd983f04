#include <algorithm>
#include <iostream>

#include "core/report/table.hpp"
#include "core/store/progress.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/setting.hpp"
#include "tools/run_sweep.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

int scenarios(const Arguments& arguments) {
    if (!arguments.operands.empty()) {
        const Quiet quiet;
        std::cout << read_file(find_scenario(arguments.operands.front()));
        return 0;
    }
    const auto format = arguments.choice("format", table_formats());
    const auto folder = shipped("scenarios");
    Table table{.caption = "Scenarios in " + fs::canonical(folder).string(), .columns = {{"name"}, {"about"}}};
    for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
        if (file.extension() != ".toml" || Setting::load(file).find("method") == nullptr) continue;
        const auto text = read_file(file);  // Each starts with a comment that says what it is for.
        table.rows.push_back({file.lexically_relative(folder).replace_extension().string(),
                              text.substr(2, std::min(text.find(". "), text.find('\n')) - 2)});
    }
    std::ranges::sort(table.rows);
    std::cout << render(table, format);
    return 0;
}

const bool registered =
    add_command({.name = "scenarios",
                 .operands = "[NAME]",
                 .summary = "Lists the scenarios that ship with Bracket, or prints one for you to change",
                 .options = {table_format_option()},
                 .examples = {"bracket scenarios", "bracket scenarios demo > mine.toml"},
                 .run = scenarios});

}  // namespace
}  // namespace bracket
