#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace bracket {

struct Table {
    /// Blank, text, a count, or a measurement, which is NaN if unknown.
    using Cell = std::variant<std::monostate, std::string, std::int64_t, double>;
    using Row = std::vector<Cell>;

    struct Column {
        std::string name;
        std::optional<int> decimals;  ///< CSV has three more, and JSON has all
        bool is_detail = false;       ///< only for CSV and JSON, which have no caption or notes
    };

    std::string caption;
    std::vector<Column> columns;
    std::vector<Row> rows;  ///< each with a cell for every column
    std::vector<std::string> notes;
};

/// table, csv, json, markdown and latex.
std::vector<std::string> table_formats();

/// Takes one of `table_formats()`, or "html" for a part of a page. Throws InputError for any other.
std::string render(const Table& table, std::string_view format);

}  // namespace bracket
