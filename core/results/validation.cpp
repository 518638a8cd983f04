#include "core/results/validation.hpp"

#include <boost/math/statistics/bivariate_statistics.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "core/results/published.hpp"
#include "core/results/score.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace {

double accuracy_under(const RunResults& run, const std::string& light) {
    return score_by_light(mark(std::array{&run})).at(light).accuracy;
}

constexpr double plot_px = 300;
constexpr double margin_px = 56;
constexpr double panel_px = plot_px + (1.5 * margin_px);

std::string label(double x, double y, std::string_view text, std::string_view attributes = "") {
    return std::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, text);
}

std::string mark(double x, double y, const Cell& cell) {
    const auto* colour = cell.light == "l1" ? "#d55e00" : "#0072b2";
    if (cell.method == "auto")
        return std::format("<path d='M{:.1f} {:.1f}m-6 4h12l-6 -11z' fill='{}' stroke='black'/>\n", x, y, colour);
    return std::format("<circle cx='{:.1f}' cy='{:.1f}' r='3.5' fill='{}' stroke='{}'/>\n", x, y,
                       cell.fitted ? "white" : colour, colour);
}

std::string panel(const Comparison& comparison) {
    const auto x = [](double percent) { return margin_px + (plot_px * percent / 100); };
    const auto y = [](double percent) { return margin_px + (plot_px * (1 - (percent / 100))); };
    const auto [cells, mean_error, correlation] = agreement(comparison);
    auto svg = label(x(50), 22, comparison.name, "font-weight='bold'") +
               label(x(50), 42, std::format("mean error {:.1f} points, correlation {:.3f}", mean_error, correlation)) +
               label(x(50), y(0) + 38, "real accuracy, %") +
               label(-y(50), 18, "simulated accuracy, %", "transform='rotate(-90)'");
    for (int tick = 0; tick <= 100; tick += 20) {
        svg +=
            std::format("<path d='M{} {}V{}M{} {}H{}' stroke='#ddd'/>\n", x(tick), y(0), y(100), x(0), y(tick), x(100));
        svg += label(x(tick), y(0) + 18, std::to_string(tick)) + label(x(0) - 16, y(tick) + 4, std::to_string(tick));
    }
    svg += std::format("<path d='M{} {}L{} {}' stroke='#555'/>\n", x(0), y(0), x(100), y(100));
    for (const auto& cell : comparison.cells) svg += mark(x(cell.real), y(cell.simulated), cell);
    for (int row = 0; const auto& [cell, meaning] : {std::pair{Cell{.light = "l1"}, "lamps on"},
                                                     {Cell{.light = "l5"}, "lamps off"},
                                                     {Cell{.light = "l1", .fitted = true}, "used in the fit"},
                                                     {Cell{.method = "auto"}, "auto-exposure"}}) {
        const double height = 23 - (6 * row++);
        svg += mark(x(64), y(height), cell) + label(x(68), y(height) + 4, meaning, "text-anchor='start'");
    }
    return svg;
}

}  // namespace

Comparison compare_with_imagenet_es(std::string name, const std::vector<RunResults>& runs, const RunResults& clean) {
    const auto figures = Published(shipped("published/imagenet-es-resnet50.toml")).figures;
    const double scale =
        std::ranges::find(figures, "clean", &Published::Figure::name)->accuracy / score(clean).accuracy;
    Comparison comparison{.name = std::move(name)};
    for (const auto& figure : figures) {
        if (figure.light.empty()) continue;
        const auto run = std::ranges::find(runs, figure.name, &RunResults::method);
        if (run == runs.end()) throw std::runtime_error("there are no results for " + figure.name);
        const bool fitted = figure.light == "l1" && figure.exposure % 3 == 2;  // ISO 2000
        comparison.cells.push_back(
            {figure.name, figure.light, fitted, figure.accuracy, scale * accuracy_under(*run, figure.light)});
    }
    return comparison;
}

Agreement agreement(const Comparison& comparison) {
    std::vector<double> real;
    std::vector<double> simulated;
    double total_error = 0;
    for (const auto& cell : comparison.cells) {
        if (cell.fitted || cell.method == "auto") continue;
        real.push_back(cell.real);
        simulated.push_back(cell.simulated);
        total_error += std::abs(cell.simulated - cell.real);
    }
    return {.cells = static_cast<int>(real.size()),
            .mean_error = total_error / static_cast<double>(real.size()),
            .correlation = boost::math::statistics::correlation_coefficient(real, simulated)};
}

std::string validation_csv(const std::vector<Comparison>& comparisons) {
    std::string text = "simulation,method,light,fitted,real,simulated\n";
    for (const auto& [name, cells] : comparisons) {
        for (const auto& cell : cells)
            text += std::format("{},{},{},{},{:.1f},{:.1f}\n", name, cell.method, cell.light, cell.fitted, cell.real,
                                cell.simulated);
    }
    return text;
}

std::string validation_svg(const std::vector<Comparison>& comparisons) {
    auto svg = std::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' font-size='13' "
        "text-anchor='middle'>\n<rect width='100%' height='100%' fill='white'/>\n",
        panel_px * static_cast<double>(comparisons.size()), plot_px + (2 * margin_px));
    for (int index = 0; const auto& comparison : comparisons)
        svg += std::format("<g transform='translate({})'>\n{}</g>\n", panel_px * index++, panel(comparison));
    return svg + "</svg>\n";
}

}  // namespace bracket
