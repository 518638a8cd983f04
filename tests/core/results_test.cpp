#include "core/results/score.hpp"
#include "core/results/validation.hpp"
#include "sensors/base/random.hpp"
#include "tests/support/support.hpp"

namespace bracket::test {
namespace {

template <typename IsRight>
RunResults run_of(int scenes, int episodes_each, IsRight is_right) {
    RunResults run;
    for (int scene = 0; scene < scenes; ++scene) {
        for (int episode = 0; episode < episodes_each; ++episode) {
            run.scene.push_back(std::to_string(scene));
            run.label.push_back(1);
            run.predicted.push_back(is_right(scene) ? 1 : 0);
        }
    }
    return run;
}

}  // namespace

TEST_CASE("Intervals are Wilson's, and copies of a scene do not narrow them") {
    // The examples of Newcombe (1998), Statistics in Medicine 17, 857.
    for (const auto& [right, scenes, low, high] :
         {std::tuple{81, 263, 25.53, 36.62}, {15, 148, 6.24, 16.05}, {0, 20, 0.0, 16.11}, {1, 29, 0.61, 17.18}}) {
        for (const int copies : {1, 6}) {
            const auto found = score(run_of(scenes, copies, [&](int scene) { return scene < right; }));
            CHECK(std::cmp_equal(found.scenes, scenes));
            CHECK_THAT(found.ci_low, WithinAbs(low, 0.005));
            CHECK_THAT(found.ci_high, WithinAbs(high, 0.005));
        }
    }
}

TEST_CASE("Intervals cover the truth 95% of the time when scenes differ in difficulty") {
    Random random(0);
    constexpr int studies = 2000;
    int covered = 0;
    for (int study = 0; study < studies; ++study) {
        // A scene's chance is the square root of a uniform value, whose mean is 2/3.
        const auto found = score(
            run_of(60, 4, [&](int scene) { return random.uniform() < std::sqrt(Random(study).at(scene).uniform()); }));
        covered += found.ci_low < 200.0 / 3 && 200.0 / 3 < found.ci_high ? 1 : 0;
    }
    CHECK_THAT(static_cast<double>(covered) / studies, WithinAbs(0.95, 0.02));  // Four standard errors.
}

TEST_CASE("Validation scales to the published clean accuracy, and leaves out the fitted cells") {
    // Every cell scores 25% where clean photographs score 50%, so each is predicted at half of the published 86.3%.
    const auto clean = run_of(4, 1, [](int scene) { return scene < 2; });
    std::vector<RunResults> runs(28, run_of(4, 2, [](int scene) { return scene == 0; }));
    for (int number = 0; number < 28; ++number) {
        runs[number].method = number == 0 ? "auto" : "fixed-" + std::to_string(number);
        runs[number].light = {"l1", "l5", "l1", "l5", "l1", "l5", "l1", "l5"};
    }
    auto comparison = compare_with_imagenet_es("flat", runs, clean);
    REQUIRE(comparison.cells.size() == 56);
    CHECK(comparison.cells[19].real == 79.3);  // ISO 250, 1/4 s, f/16, lamps on.
    for (auto& cell : comparison.cells) {
        CHECK_THAT(cell.simulated, WithinAbs(86.3 / 2, 1e-9));
        cell.simulated = cell.fitted || cell.method == "auto" ? 0 : cell.real - 2;
    }
    CHECK((comparison.cells[2].fitted && !comparison.cells[1].fitted && !comparison.cells[30].fitted));
    CHECK(agreement(comparison).cells == 45);
    CHECK_THAT(agreement(comparison).mean_error, WithinAbs(2, 1e-9));
    CHECK_THAT(agreement(comparison).correlation, WithinAbs(1, 1e-9));
}

}  // namespace bracket::test
