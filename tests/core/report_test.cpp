#include "core/report/report.hpp"

#include <nlohmann/json.hpp>

#include <format>

#include "core/report/oracles.hpp"
#include "core/report/table.hpp"
#include "sensors/base/random.hpp"
#include "tests/support/support.hpp"

namespace bracket::test {
namespace {

using nlohmann::json;
using Words = std::vector<std::string>;

/// A word for each scene, with a letter for each of the lights l1, l2...: 1 is right, 0 wrong, and - absent.
RunResults run_of(const std::string& method, const Words& scenes, int repeats = 1) {
    RunResults run{.name = method,
                   .method = method,
                   .policy = method,
                   .model = "clip",
                   .device = "cpu",
                   .precision = "fp32",
                   .threads = 2,
                   .captures = "real",
                   .dataset = "ES",
                   .conditions = "a",
                   .class_ids = {"n0", "n1"},
                   .class_names = {"cat", "dog"},
                   .isos = {100, 800},
                   .shutters_s = {0.25, 0.01},
                   .apertures = {5, 5}};
    for (std::size_t scene = 0; scene < scenes.size(); ++scene) {
        for (std::size_t light = 0; light < scenes[scene].size(); ++light) {
            for (int repeat = 0; repeat < repeats && scenes[scene][light] != '-'; ++repeat) {
                run.scene.push_back(std::format("s{}", scene));
                run.light.push_back(std::format("l{}", light + 1));
                run.repeat.push_back(repeat);
                run.predicted.push_back(scenes[scene][light] - '0');
            }
        }
    }
    const auto rows = run.scene.size();
    run.label.assign(rows, 1);
    run.confidence.assign(rows, 1);
    run.capture_s.assign(rows, 0.5);
    run.compute_s.assign(rows, 0.25);
    run.shots.assign(rows, 2);
    run.views.assign(rows, 8);
    run.kept.assign(rows, {1});
    return run;
}

RunResults swept(RunResults run, const std::string& key, const std::string& value) {
    run.name += " " + value;
    run.swept_keys.push_back(key);
    run.swept_values.push_back(value);
    if (key == "seed") run.seed = std::stoi(value);
    if (key == "model.name") run.model = value;
    if (!key.starts_with("method.")) run.conditions += value;
    return run;
}

/// A row of answers for each episode. The label is 1.
RunResults survey_of(const std::vector<std::vector<int>>& answers, std::size_t lights = 1) {
    auto survey = run_of("survey", Words(answers.size() / lights, std::string(lights, '0')));
    survey.by_exposure = answers;
    survey.isos.resize(answers.front().size(), 100);
    survey.shutters_s.resize(answers.front().size(), 0.001);
    survey.apertures.resize(answers.front().size(), 9);
    return survey;
}

Score difference(const RunResults& first, const RunResults& second) {
    return paired_difference(mark(std::array{&first}), mark(std::array{&second}));
}

json rows_of(const std::vector<Results>& files, const std::string& table) {
    return json::parse(table_report(files, table, "json"));
}

json column_of(const json& rows, const std::string& name) {
    auto values = json::array();
    for (const auto& row : rows) values.push_back(row.at(name));
    return values;
}

int occurrences(std::string_view text, std::string_view part) {
    int count = 0;
    for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
    return count;
}

Oracles oracles_of(const RunResults& survey) { return consult_oracles(std::array{&survey}); }

}  // namespace

TEST_CASE("Paired intervals are Bonett and Price's, and never empty") {
    // The example cavo_2012 of the R package contingencytables: 59 both, 6 first only, 16 second only, and 80 neither.
    Words first(161, "0");
    Words second(161, "0");
    std::fill_n(first.begin(), 6 + 59, "1");
    std::fill_n(second.begin() + 6, 59 + 16, "1");
    for (const int repeats : {1, 5}) {
        const auto found = difference(run_of("a", first, repeats), run_of("b", second));
        CHECK(found.scenes == 161);
        CHECK_THAT(found.accuracy, WithinAbs(-6.21, 0.005));
        CHECK_THAT(found.ci_low, WithinAbs(-11.95, 0.005));
        CHECK_THAT(found.ci_high, WithinAbs(-0.32, 0.005));
    }
    CHECK_THAT(difference(run_of("a", first), run_of("b", first)).ci_high,
               WithinAbs(196 * std::sqrt(2.0) / 163, 0.001));
}

TEST_CASE("A pair uses only the scenes and lights that both runs have") {
    // The first scene gains 1 under l1, and the second 0 and 1. The others have nothing in common.
    const auto found = difference(run_of("a", {"10", "11", "0-", "00"}), run_of("b", {"0-", "10", "-1"}));
    CHECK(found.scenes == 2);
    CHECK_THAT(found.accuracy, WithinAbs(75, 1e-9));
    CHECK(difference(run_of("a", {"1-"}), run_of("b", {"-1"})).scenes == 0);
}

TEST_CASE("Paired intervals cover the truth when methods seldom or often disagree") {
    Random random(0);
    constexpr int studies = 1000;
    for (const auto& [wins, losses, most] : {std::tuple{0.03, 0.0, 1.0}, {0.3, 0.15, 0.98}}) {
        int covered = 0;
        for (int study = 0; study < studies; ++study) {
            Words first;
            Words second;
            for (int scene = 0; scene < 40; ++scene) {
                // Both lights go the same way, which would mislead an interval over episodes.
                const double draw = random.uniform();
                first.emplace_back(draw < wins ? "11" : "00");
                second.emplace_back(draw > 1 - losses ? "11" : "00");
            }
            const auto found = difference(run_of("a", first), run_of("b", second));
            covered += found.ci_low < 100 * (wins - losses) && 100 * (wins - losses) < found.ci_high ? 1 : 0;
        }
        CHECK(covered >= 0.93 * studies);  // Three standard errors.
        CHECK(covered <= most * studies);
    }
}

TEST_CASE("The oracles match a survey worked by hand") {
    const auto survey = survey_of({{1, 0, 0}, {0, 1, 0}, {0, 1, 1}, {0, 1, -1}, {0, 0, 0}, {1, 0, -1}}, 2);
    const auto oracles = oracles_of(survey);
    CHECK_THAT(oracles.exposures.at(0).overall.accuracy, WithinAbs(100.0 / 3, 1e-9));
    CHECK_THAT(oracles.exposures.at(2).overall.accuracy, WithinAbs(100.0 / 6, 1e-9));
    CHECK(oracles.best == 2);
    CHECK(oracles_of(survey_of({{0, 1, 0}, {0, 0, 1}})).best == 2);
    CHECK_THROWS_AS(oracles_of(run_of("a", {"1"})), InputError);

    const std::vector<Results> files{{.surveys = {survey}}};
    const auto rows = rows_of(files, "oracles");
    for (const auto& [row, expected] : {std::pair{0, 100 * ((2.0 / 6) + 0.6 + 0.2) / 3}, {1, 50}, {3, 500.0 / 6}})
        CHECK_THAT(rows[row]["accuracy"].get<double>(), WithinAbs(expected, 1e-9));
    CHECK(rows[1]["setting"] == "ISO 800, 1/100 s, f/5");
    CHECK(rows[1]["worst_light"] == "l1");
    CHECK_THAT(rows[1]["worst_accuracy"].get<double>(), WithinAbs(100.0 / 3, 1e-9));
    // Without the first scene, exposure 2 wins and gets half of it. Without the second, 1 wins and gets none. Without
    // the third, 2 wins and gets none.
    CHECK_THAT(rows[2]["accuracy"].get<double>(), WithinAbs(100.0 / 6, 1e-9));
    CHECK(column_of(rows_of(files, "exposures"), "lacking") == json{0, 0, 2});
    CHECK_THAT(text_report(files.front()),
               ContainsSubstring("counts as wrong") && ContainsSubstring("below a random choice"));
    CHECK_THAT(text_report({.surveys = {survey_of({{0, 1}, {0, 1}, {0, 1}})}}), ContainsSubstring("use exposure 2"));
}

TEST_CASE("Cross-validation removes the luck of the best exposure, and bears with ties") {
    const auto cross_validated = [](const RunResults& survey) {
        return score(oracles_of(survey).cross_validated).accuracy;
    };
    Random random(0);
    constexpr int studies = 100;
    double in_sample = 0;
    double held_out = 0;
    for (int study = 0; study < studies; ++study) {
        std::vector answers(50, std::vector<int>(10));
        for (auto& row : answers) std::ranges::generate(row, [&] { return random.below(2); });
        in_sample += score(oracles_of(survey_of(answers)).best_fixed).accuracy / studies;
        held_out += cross_validated(survey_of(answers)) / studies;
    }
    // The largest of ten normal values expects 1.539 deviations, here of 7.07 points.
    CHECK_THAT(in_sample, WithinAbs(60.9, 1.5));
    CHECK_THAT(held_out, WithinAbs(50, 2.5));

    // Two exposures get opposite halves right. Leaving one scene out would give 0.
    std::vector answers(100, std::vector{1, 0});
    answers.resize(200, {0, 1});
    CHECK(cross_validated(survey_of(answers)) > 40);
    CHECK(std::isnan(cross_validated(survey_of({{1, 0}}))));
}

TEST_CASE("A sweep is one table, with blanks where a key does not bear on a method") {
    auto mvp = swept(swept(run_of("mvp", {"11", "10"}), "model.name", "vit"), "method.mvp.budget", "12");
    mvp.shot_overhead_s = 0.1;
    mvp.compute_s[0] = std::nan("");
    const std::vector<Results> files{{.runs = {swept(run_of("auto", {"10", "0-"}, 5), "model.name", "clip"), mvp}}};
    const auto text = text_report(files.front());
    CHECK(
        text.starts_with("clip or vit, 2 classes, real captures of ES under l1 l2; fp32 on cpu, 2 threads\n\nmethod"));
    CHECK(occurrences(text, "\n") == 5);
    CHECK(table_report(files, "", "csv")
              .starts_with("method,model.name,method.mvp.budget,n,accuracy,ci_low,ci_high,capture_s,compute_s,shots,"
                           "views,overhead_s,model,"));
    const auto rows = rows_of(files, "");
    CHECK(column_of(rows, "method.mvp.budget") == json{nullptr, 12});
    CHECK(column_of(rows, "accuracy") == json{25, 75});
    CHECK(column_of(rows, "compute_s") == json{0.25, nullptr});
    CHECK(column_of(rows, "overhead_s") == json{nullptr, 0.2});
    CHECK(column_of(rows_of(files, "lights"), "accuracy") == json{50, 0, 25, 100, 50, 75});
    CHECK(column_of(rows_of(files, "lights"), "n") == json{2, 1, 2, 2, 2, 2});
    CHECK_THROWS_WITH(table_report(files, "pairs", "csv"), ContainsSubstring("same model"));
}

TEST_CASE("Seeds that agree do not narrow the mean over seeds") {
    const Words scenes{"1", "1", "0", "1"};
    const auto seed = [](const Words& answers, const char* value) {
        return swept(run_of("a", answers), "seed", value);
    };
    const auto same = rows_of({{.runs = {seed(scenes, "0"), seed(scenes, "1")}}}, "seeds");
    REQUIRE(same.size() == 1);
    CHECK(same[0]["n"] == 4);
    CHECK_THAT(same[0]["ci_low"].get<double>(), WithinAbs(30.06, 0.01));  // Wilson's, for 3 of 4.

    const Results unlike{.runs = {seed(scenes, "0"), seed({"1", "0", "0", "0"}, "1")}};
    CHECK(rows_of({unlike}, "seeds")[0]["accuracy"] == 50);
    CHECK_THAT(rows_of({unlike}, "seeds")[0]["seed_sd"].get<double>(), WithinAbs(25 * std::sqrt(2.0), 1e-9));
    CHECK_THAT(text_report(unlike), ContainsSubstring("Means over seeds"));
}

TEST_CASE("The Pareto front keeps ties, and leaves out unknown times and other devices") {
    Results results;
    const auto add = [&](const Words& scenes, double capture_s, double compute_s, const char* device = "cpu") {
        auto& run = results.runs.emplace_back(run_of(std::to_string(results.runs.size()), scenes));
        run.capture_s.assign(2, capture_s);
        run.compute_s.assign(2, compute_s);
        run.device = device;
    };
    add({"1", "0"}, 0.1, 0.2);
    add({"0", "1"}, 0.15, 0.15);  // The same sum, but for its last bit.
    add({"1", "0"}, 0.05, 1);
    add({"1", "1"}, 2, 1);
    add({"1", "1"}, 0.01, std::nan(""));
    add({"1", "1"}, 0.1, 0.001, "cuda");
    const auto rows = rows_of({results}, "latency");
    CHECK(column_of(rows, "latency_front") == json{"yes", "yes", "no", "yes", nullptr, "yes"});
    CHECK(column_of(rows, "capture_front") == json{"no", "no", "no", "no", "yes", "yes"});
    CHECK_THAT(html_report({results}), ContainsSubstring("their time is unknown: 4."));

    // A hundredth less computing is a tie, and does not make up for a loss of accuracy.
    results.runs.clear();
    add({"1", "1"}, 0, 1);
    add({"1", "1"}, 0, 1.01);
    add({"1", "0"}, 0, 0.99);
    CHECK(column_of(rows_of({results}, "latency"), "compute_front") == json{"yes", "yes", "no"});
}

TEST_CASE("Two datasets stand side by side, and say how they differ") {
    const Results real{.runs = {run_of("auto", {"1", "0"}), run_of("mvp", {"1", "1"})}};
    Results simulated{.runs = {run_of("mvp", {"1", "0", "0", "0"})}};
    auto& run = simulated.runs.front();
    run.captures = "simulated";
    run.dataset = "photos";
    run.subset = "4 of 9 scenes";
    run.model = "vit";
    run.conditions = "b";
    run.capture_s.assign(4, 2);
    const std::vector files{real, simulated};
    CHECK(table_report(files, "paper", "csv") ==
          "method,capture_s,ES (clip),\"photos (simulated, subset, vit)\"\n"
          "auto,0.50000,50.00000,\n"
          "mvp,0.50 / 2.00,100.00000,25.00000\n");
    CHECK_THAT(table_report(files, "", "markdown"),
               ContainsSubstring("| ES (clip) |") && ContainsSubstring("4 of 9 scenes"));
    CHECK(rows_of(files, "").size() == 3);
    CHECK(rows_of(files, "pairs").size() == 1);
    // No run is lost under another of its name.
    CHECK(table_report(std::vector{real, real}, "paper", "csv").starts_with("method,capture_s,ES #1,ES #2\n"));
}

TEST_CASE("Names stay text in every format") {
    const Table table{.columns = {{"name"}, {"gain", 1}},
                      .rows = {{"=A,\"b\"", -2.0}, {"[<i>|50%_\xff\n", std::nan("")}}};
    CHECK(render(table, "csv") == "name,gain\n\"'=A,\"\"b\"\"\",-2.0000\n\"[<i>|50%_\uFFFD\n\",NaN\n");
    CHECK(json::parse(render(table, "json"))[1] == json{{"name", "[<i>|50%_\uFFFD\n"}, {"gain", nullptr}});
    CHECK(render(table, "table") == "name         gain\n=A,\"b\"       -2.0\n[<i>|50%_\uFFFD    NaN\n");
    CHECK_THAT(render(table, "markdown"), ContainsSubstring("| \\[\\<i\\>\\|50%\\_\uFFFD  |  NaN |\n"));
    CHECK_THAT(render(table, "latex"), ContainsSubstring("\n{[}\\textless{}i\\textgreater{}\\textbar{}50\\%\\_"));

    const std::string name = "<x y='\"&";
    auto run = swept(run_of(name, {"10", "11"}), "method." + name, name);
    run.model = run.dataset = run.subset = run.device = run.class_names[1] = run.scene[0] = run.light[0] = name;
    const auto page = html_report({{.scenario = name,
                                    .version = name,
                                    .runs = {run, run_of("b", {"11", "11"}), run},
                                    .gallery = {{"a", name, name, {"jpeg", "jpeg"}}}}});
    CHECK(occurrences(page, "&lt;x y=&#39;&quot;&amp;") > 20);
    CHECK(occurrences(page, "<x") + occurrences(page, "y='\"") == 0);
}

TEST_CASE("The page holds every part, and refers to nothing outside itself") {
    auto lens = run_of("lens", {"1", "1", "1", "0"});
    lens.kept = {{2, -1}, {2, 2}, {1, 2}, {0, -1}};
    auto automatic = run_of("auto", {"0", "1", "0", "0"});
    automatic.kept.assign(4, {0});
    const auto page = html_report({{.runs = {automatic, lens},
                                    .surveys = {survey_of({{1, 0}, {1, 0}, {0, 0}, {0, 1}})},
                                    .gallery = {{"a", "s0", "l1", {"Man", "Ma", "M"}}}}});
    for (const auto* part :
         {"Paired difference from auto", "Accuracy against latency", "exposure 1: 50.0%", "exposure 2: 75.0%",
          "base64,TWFu'", "base64,TQ=='", "title='auto-exposure; kept by auto'", "title='ISO 100, 1/4 s, f/5'",
          "title='ISO 800, 1/100 s, f/5; kept by lens'", "<b>dog</b>", "✗ cat"})
        CHECK_THAT(page, ContainsSubstring(part));
    CHECK(occurrences(page, "<svg") == occurrences(page, "Save as SVG"));
    CHECK(occurrences(page, "://") == occurrences(page, "xmlns='http://www.w3.org/2000/svg'"));
    CHECK(occurrences(page, "nan") == 0);
}

TEST_CASE("Without a survey, the heat map comes from the fixed runs") {
    Results results{.runs = {run_of("first", {"1", "0", "0", "0"}), run_of("second", {"1", "1", "1", "0"})}};
    for (int number = 0; auto& run : results.runs) {
        run.policy = "fixed";
        run.kept.assign(4, {++number});
        run.isos.assign(2, std::nan(""));
    }
    CHECK_THAT(html_report({results}),
               ContainsSubstring("exposure 1: 25.0%") && ContainsSubstring("exposure 2: 75.0%"));
}

TEST_CASE("Pairs and the page grow only in step with the runs") {
    const auto sweep = [](int runs) {
        Results results;
        for (int budget = 0; budget < runs; ++budget)
            results.runs.push_back(
                swept(run_of("a", {budget == 7 ? "1" : "0"}), "method.a.budget", std::to_string(budget)));
        return std::vector{results};
    };
    CHECK(rows_of(sweep(10), "pairs").size() == 45);
    CHECK(rows_of(sweep(500), "pairs").size() == 499 + 498);
    CHECK(html_report(sweep(500)).size() < 2 * html_report(sweep(250)).size());
}

TEST_CASE("bracket report writes the format that a file's name implies, and refuses what it cannot make") {
    const TemporaryFolder folder;
    const Results results{.runs = {run_of("a", {"1", "0"})}};
    const auto file = folder / "results.h5";
    write_results(file, results);
    CHECK(must_run_bracket({"report", file}).out == text_report(results));
    must_run_bracket({"report", file, "-o", folder / "page.html"});
    CHECK(read_file(folder / "page.html") == html_report({results}));
    CHECK_THAT(run_bracket({"report", file, "--table", "oracles"}).err, ContainsSubstring("no survey"));
    CHECK(run_bracket({"report", file, "--table", "pairs", "--format", "html"}).code == 2);
    CHECK(run_bracket({"report", file, "-o", file}).code == 2);
}

}  // namespace bracket::test
