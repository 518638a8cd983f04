#include "core/report/table.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <format>

#include "core/report/text.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

using Escape = std::string (*)(std::string_view);
using Line = std::vector<std::string>;

std::string spell(const Table::Cell& cell, std::optional<int> decimals, Escape escape) {
    if (const auto* text = std::get_if<std::string>(&cell)) return escape(*text);
    if (const auto* count = std::get_if<std::int64_t>(&cell)) return std::to_string(*count);
    const auto* value = std::get_if<double>(&cell);
    if (value == nullptr) return "";
    return decimals || std::isnan(*value) ? with_decimals(*value, decimals.value_or(0)) : std::format("{}", *value);
}

/// A table as people read it: the heading and then the rows, spelled out, without the details.
struct Grid {
    std::vector<Line> lines;
    std::vector<bool> is_text;
    std::vector<std::size_t> widths;

    Grid(const Table& table, Escape escape) : lines(table.rows.size() + 1) {
        for (std::size_t index = 0; index < table.columns.size(); ++index) {
            const auto& column = table.columns[index];
            if (column.is_detail) continue;
            lines.front().push_back(escape(column.name));
            for (std::size_t row = 0; row < table.rows.size(); ++row)
                lines[row + 1].push_back(spell(table.rows[row].at(index), column.decimals, escape));
            const auto has_text = [&](const Table::Row& row) {
                return std::holds_alternative<std::string>(row[index]);
            };
            is_text.push_back(!column.decimals && std::ranges::any_of(table.rows, has_text));
            widths.push_back(0);
            for (const auto& line : lines) widths.back() = std::max(widths.back(), length_of(line.back()));
        }
    }

    [[nodiscard]] std::string aligned(Line line, std::string_view separator) const {
        for (std::size_t column = 0; column < line.size(); ++column) {
            auto& cell = line[column];
            cell.insert(is_text[column] ? cell.size() : 0, widths[column] - length_of(cell), ' ');
        }
        return join(line, separator);
    }
};

std::string as_text(const Table& table) {
    const Grid grid(table, printable);
    auto text = table.caption.empty() ? "" : printable(table.caption) + "\n\n";
    for (const auto& line : grid.lines) {
        const auto padded = grid.aligned(line, "  ");
        text += padded.substr(0, padded.find_last_not_of(' ') + 1) + '\n';
    }
    if (!table.notes.empty()) text += '\n';
    for (const auto& note : table.notes) text += printable(note) + '\n';
    return text;
}

std::string as_markdown(const Table& table) {
    const Grid grid(table, escape_markdown);
    auto text = table.caption.empty() ? "" : escape_markdown(table.caption) + "\n\n";
    for (const auto& line : grid.lines) {
        text += "| " + grid.aligned(line, " | ") + " |\n";
        if (&line != &grid.lines.front()) continue;
        for (std::size_t column = 0; column < line.size(); ++column)
            text += '|' + std::string(grid.widths[column] + 1, '-') + (grid.is_text[column] ? '-' : ':');
        text += "|\n";
    }
    for (const auto& note : table.notes) text += '\n' + escape_markdown(note) + '\n';
    return text;
}

std::string as_latex(const Table& table) {
    const Grid grid(table, escape_latex);
    std::string text = "% Needs \\usepackage{booktabs}.\n\\begin{table}\n\\centering\n";
    if (!table.caption.empty()) text += "\\caption{" + escape_latex(table.caption) + "}\n";
    text += "\\begin{tabular}{";
    for (const bool is_text : grid.is_text) text += is_text ? 'l' : 'r';
    text += "}\n\\toprule\n";
    for (const auto& line : grid.lines)
        text += grid.aligned(line, " & ") + (&line == &grid.lines.front() ? " \\\\\n\\midrule\n" : " \\\\\n");
    text += "\\bottomrule\n\\end{tabular}\n";
    for (const auto& note : table.notes) text += "\\par{\\footnotesize " + escape_latex(note) + "\\par}\n";
    return text + "\\end{table}\n";
}

std::string as_html(const Table& table) {
    const Grid grid(table, escape_xml);
    auto html = table.caption.empty() ? "" : "<p class='caption'>" + escape_xml(table.caption) + "</p>\n";
    html += "<div class='scroll'><table>\n";
    for (const auto& line : grid.lines) {
        const auto* tag = &line == &grid.lines.front() ? "th" : "td";
        html += "<tr>";
        for (std::size_t column = 0; column < line.size(); ++column)
            html += grid.is_text[column] ? std::format("<{0} class='text'><span>{1}</span></{0}>", tag, line[column])
                                         : std::format("<{0}>{1}</{0}>", tag, line[column]);
        html += "</tr>\n";
    }
    html += "</table></div>\n";
    for (const auto& note : table.notes) html += "<p class='note'>" + escape_xml(note) + "</p>\n";
    return html;
}

std::string as_csv(const Table& table) {
    Line line;
    for (const auto& column : table.columns) line.push_back(escape_csv(column.name));
    auto text = join(line, ",") + '\n';
    for (const auto& row : table.rows) {
        for (std::size_t index = 0; index < line.size(); ++index) {
            const auto decimals = table.columns[index].decimals;
            line[index] = spell(row.at(index), decimals ? std::optional(*decimals + 3) : decimals, escape_csv);
        }
        text += join(line, ",") + '\n';
    }
    return text;
}

std::string as_json(const Table& table) {
    using Json = nlohmann::ordered_json;
    auto rows = Json::array();
    for (const auto& row : table.rows) {
        auto& object = rows.emplace_back(Json::object());
        for (std::size_t index = 0; index < table.columns.size(); ++index) {
            auto& field = object[table.columns[index].name];
            std::visit(
                [&]<typename Value>(const Value& value) {
                    if constexpr (!std::is_same_v<Value, std::monostate>) field = value;  // NaN is written as null.
                },
                row.at(index));
        }
    }
    return rows.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::vector<std::string> table_formats() { return {"table", "csv", "json", "markdown", "latex"}; }

std::string render(const Table& table, std::string_view format) {
    if (format == "table") return as_text(table);
    if (format == "csv") return as_csv(table);
    if (format == "json") return as_json(table);
    if (format == "markdown") return as_markdown(table);
    if (format == "latex") return as_latex(table);
    if (format == "html") return as_html(table);
    throw InputError(unknown_name("format", format, table_formats()));
}

}  // namespace bracket
