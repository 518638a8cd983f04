#include "core/report/accuracy_plots.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <optional>
#include <ranges>

#include "core/report/captions.hpp"
#include "core/report/figure.hpp"
#include "core/report/study_tables.hpp"
#include "core/report/text.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

constexpr std::size_t longest_label = 56;

struct Point {
    std::string label;
    const Entry* entry = nullptr;
    Score score;
    std::string_view colour;
};

/// A capture policy has one colour, in every plot of these entries.
std::vector<Point> points_of(const Entries& entries) {
    const auto labels = labels_of(entries);
    std::map<std::string_view, std::size_t> policies;
    std::vector<Point> points;
    for (const auto* entry : entries) {
        const auto policy = policies.try_emplace(entry->runs.front()->policy, policies.size()).first->second;
        points.push_back({labels[points.size()], entry, entry->score, series_colour(policy)});
    }
    return points;
}

std::string tick_label(double value) { return std::format("{:g}", value); }

Axis axis_over_intervals(const std::vector<Point>& points, bool with_zero, double from_px, double to_px) {
    double low = with_zero ? 0 : 100;
    double high = 0;
    for (const auto& point : points) {
        low = std::min(low, point.score.ci_low);
        high = std::max(high, point.score.ci_high);
    }
    return Axis::linear(low, high, from_px, to_px);
}

/// A row for each point, with its interval. A difference is hollow if its interval holds zero.
std::string draw_intervals(Figure figure, std::vector<Point> points, bool are_differences) {
    constexpr std::size_t most_rows = 40;
    constexpr double row_px = 22;
    if (points.size() > most_rows) {
        figure.note(std::format("The {} highest of {} are drawn.", most_rows, points.size()));
        std::ranges::stable_sort(points, std::greater(), [](const Point& point) { return point.score.accuracy; });
        points.resize(most_rows);
    }
    double left = 0;
    for (const auto& point : points)
        left = std::max(left, Figure::width_of(shortened(point.label, longest_label)) + 10);
    const double right = std::max(left + 200, 430.0);
    const double bottom = row_px * static_cast<double>(points.size());
    const auto x = axis_over_intervals(points, are_differences, left, right);
    for (const double tick : x.ticks()) {
        figure.line(x(tick), 0, x(tick), bottom, are_differences && tick == 0 ? Figure::faint : Figure::rule);
        figure.text(x(tick), bottom + 12, tick_label(tick), "middle", Figure::faint);
    }
    figure.text((left + right) / 2, bottom + 30,
                are_differences ? "difference in accuracy, points" : "top-1 accuracy, %");
    for (double y = row_px / 2; const auto& [label, entry, score, colour] : points) {
        figure.text(left - 10, y, shortened(label, longest_label), "end");
        figure.line(x(score.ci_low), y, x(score.ci_high), y, colour, 2);
        figure.dot(x(score.accuracy), y, colour, !are_differences || score.ci_low > 0 || score.ci_high < 0, label);
        figure.text(right + 138, y, with_interval(score), "end", Figure::faint);
        y += row_px;
    }
    return figure.svg(right + 138, bottom + 38);
}

struct Box {
    double left = 0;
    double top = 0;
    double right = 0;
    double bottom = 0;

    [[nodiscard]] bool meets(const Box& other) const {
        return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
    }
};

/// The nearest room beside a point that is inside the frame and not yet taken.
std::optional<Box> room_for_label(double x, double y, double width, const Box& frame, const std::vector<Box>& taken) {
    for (const double drop : {0, -11, 11, -24, 24, -37, 37}) {
        const double gap = std::abs(drop) > 11 ? 14 : 8;
        for (const double left : {x + gap, x - gap - width}) {
            const Box box{left, y + drop - 6, left + width, y + drop + 6};
            const bool fits =
                box.left > frame.left && box.right < frame.right && box.top > frame.top && box.bottom < frame.bottom;
            if (fits && std::ranges::none_of(taken, [&](const Box& other) { return box.meets(other); })) return box;
        }
    }
    return std::nullopt;
}

/// Labels the points in order, for as long as there is room. `taken` starts with each point's own box.
void label_points(Figure& figure, const std::vector<Point>& points, std::vector<Box> taken, const Box& frame) {
    constexpr std::size_t most_labels = 30;
    std::size_t labelled = 0;
    for (std::size_t index = 0; index < std::min(points.size(), most_labels); ++index) {
        const double x = std::midpoint(taken[index].left, taken[index].right);
        const double y = std::midpoint(taken[index].top, taken[index].bottom);
        const auto label = shortened(points[index].label, longest_label);
        const auto box = room_for_label(x, y, 0.9 * Figure::width_of(label), frame, taken);
        if (!box) continue;
        const bool is_right = box->left > x;
        const double near = is_right ? box->left : box->right;
        const double middle = std::midpoint(box->top, box->bottom);
        if (std::abs(middle - y) > 12) figure.line(x, y, near + (is_right ? -2 : 2), middle, Figure::faint, 0.6);
        figure.text(near, middle, label, is_right ? "start" : "end", Figure::ink,
                    "font-size='11' stroke='white' stroke-width='3' paint-order='stroke'");
        taken.push_back(*box);
        ++labelled;
    }
    if (labelled < points.size()) figure.note(std::format("No room for {} of the labels.", points.size() - labelled));
}

void draw_legend(Figure& figure, const std::vector<Point>& points, double x) {
    std::map<std::string, std::string_view> policies;
    for (const auto& point : points) policies[point.entry->runs.front()->policy] = point.colour;
    if (policies.size() < 2 || policies.size() > 16) return;
    figure.text(x, 8, "policy", "start", Figure::faint);
    for (double y = 28; const auto& [policy, colour] : policies) {
        figure.dot(x + 5, y, colour, true);
        figure.text(x + 15, y, shortened(policy, 14), "start");
        y += 19;
    }
}

}  // namespace

std::string accuracy_plot(const Entries& entries) {
    return draw_intervals({"Accuracy, with 95% intervals", full_caption_of(entries)}, points_of(entries), false);
}

std::string difference_plot(const Entries& entries) {
    auto points = points_of(entries);
    Figure figure("Paired difference from " + shortened(points.front().label, 40), full_caption_of(entries));
    figure.note("95% intervals, over the scenes and lights that both runs have. A hollow point's interval holds zero.");
    points.erase(points.begin());
    for (auto& point : points) point.score = paired_difference(point.entry->marks, entries.front()->marks);
    std::erase_if(points, [](const Point& point) { return point.score.scenes == 0; });
    return points.empty() ? "" : draw_intervals(figure, points, true);
}

std::string latency_plot(const Entries& entries, const Latency& latency) {
    const auto front = pareto_front(entries, latency);
    if (front.empty()) return "";
    const auto seconds = [&](const Point& point) { return latency.seconds(*point.entry); };
    const auto is_on_front = [&](const Point& point) { return std::ranges::find(front, point.entry) != front.end(); };
    Figure figure(std::format("Accuracy against latency: {}", latency.meaning), full_caption_of(entries));
    figure.note("Filled points form the Pareto front. Bars are 95% intervals.");
    std::vector<Point> points;
    std::vector<std::string> untimed;
    for (const auto& point : points_of(entries)) {
        if (std::isfinite(seconds(point))) {
            points.push_back(point);
        } else {
            untimed.push_back(point.label);
        }
    }
    if (!untimed.empty()) figure.note("Left off, since their time is unknown: " + first_few(untimed) + ".");
    std::ranges::stable_partition(points, is_on_front);

    constexpr Box frame{.left = 52, .top = 4, .right = 800, .bottom = 380};
    const auto [fastest, slowest] = std::ranges::minmax(points, {}, seconds);
    const auto x = Axis::for_times(seconds(fastest), seconds(slowest), frame.left, frame.right);
    const auto y = axis_over_intervals(points, false, frame.bottom, frame.top);
    for (const double tick : x.ticks()) {
        figure.line(x(tick), frame.top, x(tick), frame.bottom, Figure::rule);
        figure.text(x(tick), frame.bottom + 12, tick_label(tick), "middle", Figure::faint);
    }
    for (const double tick : y.ticks()) {
        figure.line(frame.left, y(tick), frame.right, y(tick), Figure::rule);
        figure.text(frame.left - 8, y(tick), tick_label(tick), "end", Figure::faint);
    }
    figure.text(std::midpoint(frame.left, frame.right), frame.bottom + 32,
                std::format("{}, seconds an episode{}", latency.meaning, x.is_logarithmic() ? " (log scale)" : ""));
    figure.text(-frame.bottom / 2, 8, "top-1 accuracy, %", "middle", Figure::ink, "transform='rotate(-90)'");

    // Steps, since nothing between two methods was measured.
    constexpr std::string_view front_colour = "#9aa5b1";
    std::vector<Box> steps;
    for (std::size_t index = 0; index < front.size(); ++index) {
        const bool is_last = index + 1 == front.size();
        const double level = y(front[index]->score.accuracy);
        const double next = is_last ? frame.right : x(latency.seconds(*front[index + 1]));
        const auto& step = steps.emplace_back(Box{x(latency.seconds(*front[index])), level, next, level});
        figure.line(step.left, level, next, level, front_colour, 1.2);
        if (!is_last) figure.line(next, level, next, y(front[index + 1]->score.accuracy), front_colour, 1.2);
    }
    std::vector<Box> taken;
    for (const auto& point : points) {
        const double across = x(seconds(point));
        const double down = y(point.score.accuracy);
        figure.line(across, y(point.score.ci_low), across, y(point.score.ci_high), point.colour, 0.5);
        taken.push_back({across - 5, down - 5, across + 5, down + 5});
    }
    taken.insert(taken.end(), steps.begin(), steps.end());
    label_points(figure, points, taken, frame);
    for (const auto& point : std::views::reverse(points)) {
        figure.dot(x(seconds(point)), y(point.score.accuracy), point.colour, is_on_front(point),
                   std::format("{}: {} at {:.3g} s", point.label, with_interval(point.score), seconds(point)));
    }
    draw_legend(figure, points, frame.right + 20);
    return figure.svg(frame.right + 130, frame.bottom + 42);
}

}  // namespace bracket
