#include "core/results/score.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

namespace bracket {
namespace {

constexpr double z = 1.959963984540054;

bool precedes(const Mark& left, const Mark& right) {
    return std::tie(left.scene, left.light) < std::tie(right.scene, right.light);
}

void add(Tally& total, const Tally& more) {
    total.right += more.right;
    total.answers += more.answers;
}

/// Sums over scenes of each scene's share of right answers.
struct Moments {
    std::size_t scenes = 0;
    double answers = 0;
    double sum = 0;
    double sum_of_squares = 0;
};

Moments moments(const Marks& marks) {
    Moments found;
    for (const auto scene : by_scene(marks)) {
        Tally total;
        for (const auto& under_light : scene) add(total, under_light.tally);
        const double share = total.right / total.answers;
        found.scenes += 1;
        found.answers += total.answers;
        found.sum += share;
        found.sum_of_squares += share * share;
    }
    return found;
}

}  // namespace

Tally mark_prediction(const RunResults& run, std::size_t row) {
    return {.right = run.predicted[row] == run.label[row] ? 1.0 : 0.0, .answers = 1};
}

Marks mark(std::span<const RunResults* const> runs, const Marker& marker) {
    Marks rows;
    for (const auto* run : runs) {
        for (std::size_t row = 0; row < run->scene.size(); ++row) {
            const auto light = run->light.empty() ? std::string_view() : run->light[row];
            if (const auto tally = marker(*run, row); tally.answers > 0)
                rows.push_back({run->scene[row], light, tally});
        }
    }
    if (!std::ranges::is_sorted(rows, precedes)) std::ranges::stable_sort(rows, precedes);
    Marks marks;
    for (const auto& row : rows) {
        if (marks.empty() || precedes(marks.back(), row)) marks.push_back({row.scene, row.light});
        add(marks.back().tally, row.tally);
    }
    return marks;
}

std::vector<std::span<const Mark>> by_scene(const Marks& marks) {
    std::vector<std::span<const Mark>> scenes;
    for (auto first = marks.begin(); first != marks.end();) {
        const auto end = std::find_if(first, marks.end(), [&](const Mark& next) { return next.scene != first->scene; });
        scenes.emplace_back(first, end);
        first = end;
    }
    return scenes;
}

Score score(const Marks& marks) {
    if (marks.empty()) return {};
    const auto found = moments(marks);
    const auto scenes = static_cast<double>(found.scenes);
    const double mean = found.sum / scenes;
    const double variance = (found.sum_of_squares / scenes) - (mean * mean);

    // With no spread between scenes, nothing shows that episodes are worth more than scenes.
    const double effective =
        variance > 1e-12 ? std::clamp(scenes * mean * (1 - mean) / variance, scenes, found.answers) : scenes;
    const double weight = z * z / effective;
    const double centre = (mean + (weight / 2)) / (1 + weight);
    const double half_width = std::sqrt(weight * ((mean * (1 - mean)) + (weight / 4))) / (1 + weight);
    return {.scenes = found.scenes,
            .accuracy = 100 * mean,
            .ci_low = 100 * std::max(centre - half_width, 0.0),
            .ci_high = 100 * std::min(centre + half_width, 1.0)};
}

Score score(const RunResults& run) { return score(mark(std::array{&run})); }

std::map<std::string_view, Score> score_by_light(const Marks& marks) {
    std::map<std::string_view, Marks> by_light;
    for (const auto& each : marks) by_light[each.light].push_back(each);
    std::map<std::string_view, Score> scores;
    for (const auto& [light, under_light] : by_light) scores[light] = score(under_light);
    return scores;
}

Score paired_difference(const Marks& first, const Marks& second) {
    Marks gains;
    auto other = second.begin();
    for (const auto& own : first) {
        while (other != second.end() && precedes(*other, own)) ++other;
        if (other == second.end() || precedes(own, *other)) continue;
        const double gain = (own.tally.right / own.tally.answers) - (other->tally.right / other->tally.answers);
        gains.push_back({own.scene, own.light, {.right = gain, .answers = 1}});
    }
    if (gains.empty()) return {};
    const auto found = moments(gains);
    const auto scenes = static_cast<double>(found.scenes);
    const double centre = found.sum / (scenes + 2);
    const double variance = ((found.sum_of_squares + 2) / (scenes + 2)) - (centre * centre);
    const double half_width = z * std::sqrt(variance / (scenes + 2));
    return {.scenes = found.scenes,
            .accuracy = 100 * found.sum / scenes,
            .ci_low = 100 * std::max(centre - half_width, -1.0),
            .ci_high = 100 * std::min(centre + half_width, 1.0)};
}

}  // namespace bracket
