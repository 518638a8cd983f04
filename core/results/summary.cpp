#include "core/results/summary.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <set>

#include "core/results/score.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

using Row = std::vector<std::string>;

Row heading() { return {"method", "n", "accuracy", "ci_low", "ci_high", "capture_s", "compute_s", "shots", "views"}; }

template <typename Number>
double mean(const std::vector<Number>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Row cells(const RunResults& run, int extra_digits) {
    const auto fixed = [&](double value, int digits) {
        return std::isnan(value) ? "NaN" : std::format("{:.{}f}", value, digits + extra_digits);
    };
    const auto [scenes, accuracy, ci_low, ci_high] = score(run);
    return {run.method,
            std::to_string(scenes),
            fixed(accuracy, 1),
            fixed(ci_low, 1),
            fixed(ci_high, 1),
            fixed(mean(run.capture_s), 3),
            fixed(mean(run.compute_s), 3),
            fixed(mean(run.shots), 1),
            fixed(mean(run.views), 1)};
}

std::string lights_of(const RunResults& run) {
    const std::set lights(run.light.begin(), run.light.end());
    return join({lights.begin(), lights.end()}, " ");
}

std::string caption(const RunResults& run) {
    const auto data = run.captures == "none" ? "plain photographs"
                                             : std::format("{} captures under {}", run.captures, lights_of(run));
    return std::format("{}, {} classes, {}; {} on {}, {} threads", run.model, run.class_ids.size(), data, run.precision,
                       run.device, run.threads);
}

std::string aligned(const std::vector<Row>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], row[column].size());
    }
    std::string text;
    for (const auto& row : rows) {
        text += std::format("{:<{}}", row.front(), widths.front());
        for (std::size_t column = 1; column < row.size(); ++column)
            text += std::format("  {:>{}}", row[column], widths[column]);
        text += '\n';
    }
    return text;
}

/// Quotes where CSV needs it, and keeps a spreadsheet from running a name as a formula.
std::string csv_field(std::string text) {
    if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
    if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
    return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string csv_line(Row row, const Row& more) {
    row.insert(row.end(), more.begin(), more.end());
    std::ranges::transform(row, row.begin(), csv_field);
    return join(row, ",") + '\n';
}

}  // namespace

std::string summary_table(const std::vector<RunResults>& runs) {
    std::vector<std::string> tables;
    for (auto run = runs.begin(); run != runs.end();) {
        const auto shared_caption = caption(*run);
        std::vector<Row> rows{heading()};
        for (; run != runs.end() && caption(*run) == shared_caption; ++run) rows.push_back(cells(*run, 0));
        tables.push_back(shared_caption + "\n\n" + aligned(rows));
    }
    return join(tables, "\n");
}

std::string summary_csv(const std::vector<RunResults>& runs) {
    auto text = csv_line(heading(), {"model", "classes", "captures", "lights", "precision", "device"});
    for (const auto& run : runs) {
        text += csv_line(cells(run, 3), {run.model, std::to_string(run.class_ids.size()), run.captures, lights_of(run),
                                         run.precision, run.device});
    }
    return text;
}

}  // namespace bracket
