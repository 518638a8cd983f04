// Real captures, exports, downloads and checks, as a user runs them.

#include <nlohmann/json.hpp>

#include <format>
#include <map>
#include <set>

#include "core/report/check.hpp"
#include "core/results/score.hpp"
#include "tests/support/mock_hub.hpp"
#include "tests/support/study.hpp"

namespace bracket::test {
namespace {

/// Only exposure 19 and the first three auto shots show each scene's own shape. The others show a green square.
void put_imagenet_es(const fs::path& root) {
    for (const std::string shape : {"red_star", "blue_circle"}) {
        for (const std::string light : {"l1", "l5"}) {
            for (int number = 1; number <= 27; ++number) {
                const auto name = std::format("{}/param_{}/{}/0.JPEG", light, number, shape);
                put_shape(root / "es-test/param_control" / name, number == 19 ? shape : "green_square");
                if (number <= 5) put_shape(root / "es-test/auto_exposure" / name, number <= 3 ? shape : "green_square");
            }
        }
    }
    put_shape(root / "es-train/tin_no_resize_sample_removed/any/1.JPEG", "red_star", 1);
    write_file(root / "classes.txt", "red_star\nblue_circle\ngreen_square");
}

/// A complete run of ImageNet-ES in which this many of the 1,000 scenes are right.
RunResults full_run(const std::string& policy, const std::string& predictor, int right, const std::string& model) {
    RunResults run{.name = policy + '+' + predictor,
                   .policy = policy,
                   .predictor = predictor,
                   .parameters = "views.augment = 'none'",
                   .model = model,
                   .captures = "real",
                   .dataset = "ImageNet-ES"};
    for (int index = 0; index < 200; ++index) run.class_ids.push_back(std::to_string(index));
    for (int episode = 0; episode < 10'000; ++episode) {
        run.scene.push_back(std::format("{:03}", episode / 10));
        run.light.emplace_back(episode % 10 < 5 ? "l1" : "l5");
        run.repeat.push_back(episode % 5);
        run.label.push_back(0);
        run.predicted.push_back(episode / 10 < right ? 0 : 1);
    }
    return run;
}

std::string verdict(const Check& check, const std::string& name) {
    const auto row =
        std::ranges::find(check.table.rows, Table::Cell(name), [](const Table::Row& cells) { return cells.front(); });
    const auto column =
        std::ranges::find(check.table.columns, "verdict", &Table::Column::name) - check.table.columns.begin();
    REQUIRE(row != check.table.rows.end());
    return std::get<std::string>(row->at(column)) + (check.passed ? ", passed" : ", failed");
}

}  // namespace

TEST_CASE("Each auto shot of ImageNet-ES is scored alone, from a fetched zip") {
    Study study(methods({"auto", "mvp", "fixed"}) + "fixed.exposure = 19");
    put_imagenet_es(study.folder / "ImageNet-ES");
    fs::create_directories(study.folder / "served");
    must_run({cmake_program(), "-E", "chdir", study.folder.path(), cmake_program(), "-E", "tar", "cf",
              "served/ImageNet-ES.zip", "--format=zip", "ImageNet-ES"});
    write_file(study.file, std::format("model.name = '{}'\nviews.count = 2\n[data]\nkind = 'imagenet-es'\npartial = "
                                       "true\nclasses = 'ImageNet-ES/classes.txt'\n{}fixed.exposure = 19",
                                       reference("tiny-clip").string(), methods({"auto", "mvp", "fixed"})));
    MockHub hub("datasets/Edw2n/ImageNet-ES", study.folder / "served");
    CHECK_THAT(study.refusal({}), ContainsSubstring("bracket fetch imagenet-es"));
    hub.cut_weights_in_half = 1;
    const auto fetched = must_run_bracket({"fetch", "imagenet-es"}).out;
    CHECK(fetched ==
          (hub.home() / "hub/datasets--Edw2n--ImageNet-ES/snapshots" / MockHub::commit / "ImageNet-ES.zip\n").string());
    CHECK(hub.weight_bytes_sent == fs::file_size(study.folder / "served/ImageNet-ES.zip"));
    CHECK(run_bracket({"fetch", "imagenet-es-diverse"}).code == 2);

    const auto runs = study.run("out");
    CHECK(runs.at(0).scene.size() == 2 * 2 * 5);
    CHECK_THAT(score(runs.at(0)).accuracy, WithinAbs(60, 1e-9));
    CHECK(std::isnan(runs.at(0).capture_s.at(0)));
    CHECK_THAT(runs.at(1).files, ContainsSubstring("ImageNet-ES.zip/ImageNet-ES/es-train"));
    CHECK_THAT(runs.at(1).capture_s.at(0), WithinAbs(2.409, 1e-9));
    CHECK(score(runs.at(2)).accuracy == 100);
    CHECK_THAT(study.last.out, ContainsSubstring("real captures") && ContainsSubstring("partial copy") &&
                                   ContainsSubstring("Oracle-S"));
    const auto survey = read_results(study.folder / "out").surveys.at(0);
    for (int number = 1; number <= 27; ++number)
        CHECK(survey.by_exposure.at(0).at(number - 1) == (number == 19 ? survey.label.at(0) : 2));

    study.run("seeded", {"seed=1", "--only=auto", "--only=fixed"});
    CHECK_THAT(study.last.err, ContainsSubstring("Encoded 0 views"));
    CHECK_THAT(study.refusal({"data.partial=false"}), ContainsSubstring("missing classes (200)"));
    CHECK_THAT(study.refusal({"method.auto.auto.metering=spot"}), ContainsSubstring("only a simulated camera"));
}

TEST_CASE("A download that cannot fit is refused before it starts") {
    const TemporaryFolder served;
    write_file(served / "ImageNet-ES.zip", "small");
    MockHub hub("datasets/Edw2n/ImageNet-ES", served.path());
    hub.claimed_bytes = std::size_t{1} << 60U;
    const auto finished = run_bracket({"fetch", "imagenet-es"});
    CHECK(finished.code == 1);
    CHECK_THAT(finished.err, ContainsSubstring("GB free"));
    CHECK(hub.weight_bytes_sent == 0);
}

TEST_CASE("Brackets may differ in their exposures and lights, and may lack an auto shot") {
    Study study(methods({"lens", "auto", "fixed"}) + "fixed.exposure = 1");
    for (const auto* shape : {"red_star", "blue_circle"}) {
        for (int number = 0; number < 3; ++number)
            put_shape(study.folder / std::format("own/{}{}.png", shape, number), shape, number);
    }
    write_file(study.folder / "own/manifest.csv",
               "file,class,scene,light,shutter,gain,auto\nred_star0.png,red star,a,day,1/4,0\nred_star1.png,red "
               "star,a,day,1/8,0\n"
               "red_star2.png,red star,a,day,1/2,0,yes\nblue_circle0.png,blue "
               "circle,b,day,1/8,0\nblue_circle1.png,blue circle,b,night,1/8,6\n");
    const std::vector<std::string> data{"data.kind=brackets", "data.path=" + (study.folder / "own").string()};
    const auto with = [&](std::vector<std::string> more) {
        more.insert(more.end(), data.begin(), data.end());
        return more;
    };
    CHECK_THAT(study.refusal(data),
               ContainsSubstring("blue circle/b has no auto shot") && ContainsSubstring("data.require = [\"auto\"]"));
    CHECK_THAT(study.refusal(with({"--only=fixed"})), ContainsSubstring("no capture at ISO 100, 1/4 s"));
    CHECK_THAT(
        study.refusal(with({"method.lens.use=mvp", "--only=mvp", "model.source=" + (study.folder / "own").string()})),
        ContainsSubstring("one of the captures"));
    const auto lens = study.run("out", with({"--only=lens"})).at(0);
    CHECK(lens.light == std::vector<std::string>{"day", "night", "day"});
    CHECK(lens.capture_s == std::vector{0.125, 0.125, 0.375});
    CHECK(lens.predicted == lens.label);
    const auto runs = study.run("out", with({"data.require=auto"}));
    CHECK(runs.at(1).capture_s == std::vector{0.5});
    CHECK(runs.at(0).subset == "without 2 episodes that lack a shot");
}

TEST_CASE("An export gives the same predictions as the simulation") {
    Study study(methods({"zero", "mvp", "random+tda"}));
    for (const std::string quality : {"85", "0"}) {
        const auto root = (study.folder / ("export" + quality)).string();
        const std::vector<std::string> camera{"camera.isp.jpeg_quality=" + quality, "data.limit=3",
                                              "method.zero.repeats=5"};
        must_run_bracket({"export", study.file, "-o", root, "--set", camera[0], "--set", camera[1]});
        const auto direct = study.run("direct", camera);
        const auto exported = study.run("exported", {"data.kind=imagenet-es", "data.path=" + root});
        for (std::size_t index = 0; index < direct.size(); ++index) check_same(exported.at(index), direct[index]);
        CHECK(exported.at(0).capture_s == direct.at(0).capture_s);
        CHECK(exported.at(0).captures == "simulated");
        const auto capture = fs::path(root) / "es-test/param_control/l5/param_27" / direct.at(0).scene.at(0);
        CHECK(fs::exists(fs::path(capture).replace_extension(quality == "0" ? ".png" : ".JPEG")));
        CHECK(run_bracket({"export", study.file, "-o", root}).code == 2);
    }
}

TEST_CASE("Accuracy near chance on clean photographs gets a hint about labels") {
    Study study(methods({"auto"}));
    put_shape(study.folder / "swapped/red_star/0.png", "blue_circle");
    put_shape(study.folder / "swapped/blue_circle/0.png", "red_star");
    study.run("out", {"data.kind=photos", "data.path=" + (study.folder / "swapped").string()});
    CHECK_THAT(study.last.err, ContainsSubstring("wrong labels"));
    study.run("out", {"data.kind=photos"});
    CHECK_THAT(study.last.err, !ContainsSubstring("hint"));
}

TEST_CASE("Only a whole run of the paper's model on real data can reproduce a figure") {
    const Published resnet(shipped("published/imagenet-es-resnet50.toml"));
    const auto with = [&](
                          int right, const std::function<void(RunResults&)>& change = [](RunResults&) {}) {
        auto run = full_run("auto", "zero-shot", right, "timm/resnet50.tv_in1k");
        change(run);
        return check_against_published({.runs = {run}}, resnet);
    };
    // 32.2, 34.4 and 30.0 are published, each give or take about 2.9.
    CHECK(verdict(with(322), "auto") == "reproduced, passed");
    CHECK(verdict(with(322), "fixed-1") == "not run, passed");
    CHECK(verdict(with(294), "auto") == "reproduced, failed");
    CHECK(verdict(with(293), "auto") == "regression, failed");
    CHECK(verdict(with(400), "auto") == "too high, failed");
    CHECK(verdict(with(322, [](RunResults& run) { run.captures = "simulated"; }), "auto") == "simulated data, failed");
    CHECK(verdict(with(322, [](RunResults& run) { run.model = "a/b"; }), "auto") == "a different model: a/b, failed");
    CHECK(verdict(with(322, [](RunResults& run) { run.subset = "partial copy"; }), "auto") ==
          "a subset: partial copy, failed");
    CHECK(verdict(with(322, [](RunResults& run) { std::ranges::fill(run.light, "l1"); }), "auto")
              .starts_with("a subset: without the light l5"));
    CHECK(verdict(with(322, [](RunResults& run) { std::ranges::fill(run.repeat, 0); }), "auto") ==
          "a subset: 1 of 5 auto shots, failed");
    CHECK(verdict(with(322, [](RunResults& run) { run.class_ids.resize(1000); }), "auto") ==
          "other settings: 1000 classes, not 200, failed");

    const auto mvp = check_against_published({.runs = {full_run("mvp", "mvp", 700, "openai/clip-vit-base-patch16")}},
                                             Published(shipped("published/mvp.toml")));
    CHECK(verdict(mvp, "MVP, all 27") == "differs, with our settings, passed");
    CHECK(verdict(mvp, "MVP, csa1") == "not run, passed");
}

TEST_CASE("Against an earlier run, one lost scene in a thousand is a regression") {
    const Results earlier{.runs = {full_run("lens", "zero", 800, "m")}};
    const auto with = [&](int right, const std::string& device) {
        auto run = full_run("lens", "zero", right, "m");
        run.device = device;
        return verdict(check_against_earlier({.runs = {run}}, earlier), "lens+zero");
    };
    CHECK(with(800, "") == "same, passed");
    CHECK(with(799, "") == "regression, failed");
    CHECK(with(801, "") == "changed, passed");
    CHECK(with(798, "another") == "changed, passed");
    CHECK(with(795, "another") == "regression, failed");  // Five heads in a row have a chance of 3%.
    auto elsewhere = earlier;
    elsewhere.runs[0].data_hash = "other";
    CHECK(verdict(check_against_earlier(elsewhere, earlier), "lens+zero") == "other data: ImageNet-ES, failed");
    CHECK(!check_against_earlier({.runs = {earlier.runs[0], full_run("lens", "zero", 700, "m")}}, earlier).passed);
    Results surveyed{.runs = earlier.runs, .surveys = earlier.runs};
    surveyed.surveys[0].isos = {100, 200};
    surveyed.surveys[0].by_exposure.assign(10'000, {0, -1});
    auto worse = surveyed;
    worse.surveys[0].by_exposure[7][0] = 1;
    CHECK(check_against_earlier(surveyed, surveyed).passed);
    CHECK(!check_against_earlier(worse, surveyed).passed);
    CHECK(verdict(check_against_earlier({}, earlier), "lens+zero") == "not run, failed");
}

TEST_CASE("The papers' scenarios run, and reach the published figures that can be run") {
    Study study("");
    std::map<std::string, std::vector<std::string>> results;
    for (const auto& entry : fs::directory_iterator(source_tree() / "scenarios/papers")) {
        const auto name = entry.path().stem().string();
        study.file = entry.path();
        std::vector<std::string> changes{
            "model.name=" + reference("tiny-clip").string(),
            "model.source=" + (source_tree() / "scenarios/shapes-source.safetensors").string(),
            "data.kind=simulated",
            "data.path=" + reference("shapes").string(),
            "data.limit=1",
            "views.count=4"};
        for (const std::string method :
             {"promptalign", "promptalign-photometric", "lens+promptalign", "maple", "maple+tpt"}) {
            if (read_file(study.file).find('"' + method + '"') == std::string::npos) continue;
            changes.push_back(std::format("method.{}.promptalign.checkpoint={}", method,
                                          reference("maple/model.pth.tar-2").string()));
            changes.push_back(
                std::format("method.{}.promptalign.means={}", method, reference("maple/vis_means.pt").string()));
            changes.push_back(
                std::format("method.{}.promptalign.variances={}", method, reference("maple/vis_vars.pt").string()));
        }
        if (name == "latency") changes.emplace_back("method.mvp.views.count=4");
        study.run(name, changes);
        results[name.starts_with("tda") ? "tta" : name.substr(0, name.find('-'))].push_back(study.folder / name);
    }
    results["imagenet-es-resnet50"] = results["imagenet-es-models"] = results["lens-auto-exposure"] =
        results.at("imagenet");
    for (const auto& entry : fs::directory_iterator(source_tree() / "results/published")) {
        const auto name = entry.path().stem().string();
        auto words = results.at(name);
        words.insert(words.begin(), {"check", "--against", name, "--format", "json"});
        const auto finished = run_bracket(words);
        CHECK(finished.code == 1);
        for (const auto& row : nlohmann::json::parse(finished.out)) CHECK(row.at("verdict") == "simulated data");
    }
}

TEST_CASE("A real ViT gives the stored results, and a broken method does not") {
    const TemporaryFolder folder;
    const auto scenario = source_tree() / "results/regression/scenario.toml";
    const auto stored = source_tree() / "results/regression/results.h5";
    if (const auto fetched = run_bracket({"fetch", "google/vit-base-patch16-224"}); fetched.code != 0)
        SKIP(fetched.err);
    must_run_bracket({"run", scenario, "--device", "cpu", "--out", folder.path()});
    must_run_bracket({"check", folder.path(), "--against", stored});

    must_run_bracket({"run", scenario, "--device", "cpu", "--out", folder.path(), "--set",
                      "plugins=" + (install_prefix() / "tests/backwards").string(), "--set",
                      "method.lens.use=backwards"});
    const auto broken = run_bracket({"check", folder.path(), "--against", stored, "--format", "json"});
    CHECK(broken.code == 1);
    for (const auto& row : nlohmann::json::parse(broken.out))
        CHECK((row.at("verdict") == "regression") == (row.at("run") == "lens"));
}

}  // namespace bracket::test
