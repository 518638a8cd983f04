#include <format>
#include <iostream>

#include "core/report/table.hpp"
#include "core/store/cache_space.hpp"
#include "core/store/environment.hpp"
#include "sensors/base/error.hpp"
#include "tools/command.hpp"

namespace bracket {
namespace {

int cache(const Arguments& arguments) {
    const auto format = arguments.choice("format", table_formats());
    const auto action = arguments.operands.empty() ? "show" : arguments.operands.front();
    if (action == "trim") {
        trim_cache();
    } else if (action == "clear") {
        clear_cache();
    } else if (action != "show") {
        throw InputError(unknown_name("action", action, {"show", "trim", "clear"}));
    }
    Table table{.columns = {{"part"}, {"entries"}, {"megabytes", 1}, {"holds"}}};
    double total_bytes = 0;
    for (const auto& [name, meaning, entries, disk_bytes] : measure_cache()) {
        table.rows.push_back(
            {name, static_cast<std::int64_t>(entries), static_cast<double>(disk_bytes) / 1e6, meaning});
        total_bytes += static_cast<double>(disk_bytes);
    }
    table.caption = std::format("{} holds {}, and its limit is {}", cache_folder().string(), format_bytes(total_bytes),
                                format_bytes(static_cast<double>(cache_limit_bytes())));
    std::cout << render(table, format);
    return 0;
}

const bool registered =
    add_command({.name = "cache",
                 .operands = "[show|trim|clear]",
                 .summary = "Shows what the cache of encodings holds, trims it to its limit, or clears it",
                 .options = {table_format_option()},
                 .examples = {"bracket cache", "BRACKET_CACHE_LIMIT=2GB bracket cache trim", "bracket cache clear"},
                 .run = cache});

}  // namespace
}  // namespace bracket
