#include "core/report/oracles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <numeric>

#include "sensors/base/error.hpp"
#include "sensors/base/random.hpp"

namespace bracket {
namespace {

using Matrix = std::vector<std::vector<double>>;

int count_exposures(const RunResults& survey) {
    if (survey.by_exposure.empty() || survey.by_exposure.front().empty())
        throw InputError(std::format("'{}' is not a survey of exposures", survey.name));
    return static_cast<int>(survey.by_exposure.front().size());
}

/// The lowest exposure that is right, or else the lowest that the camera has.
int luckiest(const RunResults& survey, std::size_t row) {
    const auto& answers = survey.by_exposure[row];
    auto found = std::ranges::find(answers, survey.label[row]);
    if (found == answers.end()) found = std::ranges::find_if(answers, [](int answer) { return answer >= 0; });
    return found == answers.end() ? 1 : static_cast<int>(found - answers.begin()) + 1;
}

Tally mark_shot(const RunResults& survey, std::size_t row, int number) {
    return {.right = survey.by_exposure[row].at(number - 1) == survey.label[row] ? 1.0 : 0.0, .answers = 1};
}

/// Sums of thirds and fifths that are equal on paper may differ in their last bits.
std::vector<std::size_t> joint_best(const std::vector<double>& totals) {
    const double highest = std::ranges::max(totals);
    std::vector<std::size_t> best;
    for (std::size_t index = 0; index < totals.size(); ++index) {
        if (totals[index] > highest - 1e-7) best.push_back(index);
    }
    return best;
}

/// How much each scene uses each exposure, when it takes the one that is best on the other folds' scenes.
/// Leaving out one scene at a time would wrong exposures that are level: whichever of them gets a scene right falls
/// behind when that scene is left out. So the folds are large, exposures that tie share the fold, and the deal is
/// repeated.
Matrix held_out_choices(const Matrix& shares) {
    constexpr int deals = 20;
    const auto folds = std::min<std::size_t>(5, shares.size());
    const auto exposures = shares.front().size();
    Matrix weights(shares.size(), std::vector<double>(exposures));
    std::vector<std::size_t> order(shares.size());
    std::iota(order.begin(), order.end(), 0);
    Random random(0);
    for (int deal = 0; deal < deals; ++deal) {
        for (auto left = static_cast<int>(order.size()); left > 1; --left)
            std::swap(order[left - 1], order[random.below(left)]);
        for (std::size_t fold = 0; fold < folds; ++fold) {
            std::vector<double> totals(exposures);
            for (std::size_t place = 0; place < order.size(); ++place) {
                if (place % folds != fold)
                    std::ranges::transform(totals, shares[order[place]], totals.begin(), std::plus());
            }
            const auto chosen = joint_best(totals);
            for (std::size_t place = fold; place < order.size(); place += folds) {
                for (const auto exposure : chosen)
                    weights[order[place]][exposure] += 1.0 / static_cast<double>(deals * chosen.size());
            }
        }
    }
    return weights;
}

/// `right` has the right answers of each exposure, for each of the marks.
Marks cross_validate(Marks marks, const Matrix& right) {
    const auto scenes = by_scene(marks);
    if (scenes.size() < 2) return {};
    Matrix shares;
    for (const auto scene : scenes) {
        double answers = 0;
        for (const auto& each : scene) answers += each.tally.answers;
        auto& of_scene = shares.emplace_back();
        for (const auto& of_exposure : right) {
            const auto own = std::span(of_exposure).subspan(scene.data() - marks.data(), scene.size());
            of_scene.push_back(std::reduce(own.begin(), own.end()) / answers);
        }
    }
    const auto weights = held_out_choices(shares);
    for (std::size_t scene = 0, index = 0; scene < scenes.size(); ++scene) {
        for (const auto end = index + scenes[scene].size(); index < end; ++index) {
            double expected = 0;
            for (std::size_t exposure = 0; exposure < right.size(); ++exposure)
                expected += weights[scene][exposure] * right[exposure][index];
            marks[index].tally.right = std::min(expected, marks[index].tally.answers);
        }
    }
    return marks;
}

}  // namespace

Oracles consult_oracles(std::span<const RunResults* const> surveys) {
    const auto mark_fixed = [&](int number) {
        return mark(surveys, [=](const RunResults& survey, std::size_t row) { return mark_shot(survey, row, number); });
    };
    Oracles oracles;
    Matrix right;
    std::vector<double> accuracies;
    for (int number = 1; number <= count_exposures(*surveys.front()); ++number) {
        const auto marks = mark_fixed(number);
        auto& fixed = oracles.exposures.emplace_back(Oracles::Fixed{score(marks), score_by_light(marks)});
        for (const auto* survey : surveys) {
            fixed.lacking += std::ranges::count_if(survey->by_exposure,
                                                   [&](const auto& answers) { return answers[number - 1] < 0; });
        }
        accuracies.push_back(fixed.overall.accuracy);
        right.emplace_back();
        for (const auto& each : marks) right.back().push_back(each.tally.right);
    }
    oracles.best = static_cast<int>(joint_best(accuracies).front()) + 1;
    oracles.best_fixed = mark_fixed(oracles.best);
    oracles.cross_validated = cross_validate(oracles.best_fixed, right);
    oracles.best_per_scene = mark(surveys, [](const RunResults& survey, std::size_t row) {
        return mark_shot(survey, row, luckiest(survey, row));
    });
    oracles.mean_of_exposures = mark(surveys, [](const RunResults& survey, std::size_t row) {
        const auto& answers = survey.by_exposure[row];
        return Tally{.right = static_cast<double>(std::ranges::count(answers, survey.label[row])),
                     .answers = static_cast<double>(std::ssize(answers) - std::ranges::count(answers, -1))};
    });
    return oracles;
}

}  // namespace bracket
