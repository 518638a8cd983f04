// Which scenario, lights and files a run takes.

#include <format>
#include <set>

#include "core/data/data_settings.hpp"
#include "core/results/score.hpp"
#include "sensors/io/setting.hpp"
#include "tests/support/study.hpp"

namespace bracket::test {

TEST_CASE("Dealt lights give each scene one episode of the full run, simulated or recorded") {
    Study study(methods({"lens", "scout", "fusion", "histogram"}));
    must_run_bracket({"export", study.file, "-o", study.folder / "export"});
    const std::vector<std::string> recorded{"data.kind=imagenet-es", "data.path=" + (study.folder / "export").string()};
    std::vector<RunResults> simulated;
    for (auto changes : {std::vector<std::string>{}, recorded}) {
        const auto full = study.run("full", changes);
        changes.emplace_back("data.one_light_each=true");
        const auto dealt = study.run("dealt", changes);
        for (std::size_t index = 0; index < dealt.size(); ++index) {
            const auto& run = dealt[index];
            CHECK(std::set(run.scene.begin(), run.scene.end()).size() == 6);
            REQUIRE(run.scene.size() == 6);
            CHECK_THAT(run.subset, ContainsSubstring("one light for each scene"));
            // A full run has each scene under l1, and then l5.
            for (std::size_t row = 0; row < 6; ++row)
                CHECK(run.confidence[row] == full[index].confidence.at((2 * row) + (run.light[row] == "l5" ? 1 : 0)));
        }
        if (simulated.empty()) simulated = full;
        CHECK(full.at(1).kept == simulated.at(1).kept);  // Scout does on the files what it does on the simulator.
    }
    const auto all = study.run("all", {"data.one_light_each=true", "data.limit=48", "--only=histogram"}).at(0);
    CHECK(std::ranges::count(all.light, "l1") == 24);
    CHECK(study.run("one", {"data.one_light_each=true", "data.limit=1"}).at(0).light.size() == 1);
}

TEST_CASE("Where the light varies, predicting the exposure beats every fixed one") {
    Study study(methods({"spot", "histogram", "scout"}));
    const auto runs =
        study.run("out", {"data.rig=handheld", "data.one_light_each=true", "data.limit=48", "report.oracles=true"});
    const auto pairs = must_run_bracket({"report", study.folder / "out", "--table", "pairs", "--format", "csv"}).out;
    CHECK_THAT(pairs, ContainsSubstring("scout,best fixed (Oracle-F),48,"));
    const auto survey = read_results(study.folder / "out").surveys.at(0);
    for (std::size_t exposure = 0; exposure < 27; ++exposure) {
        auto fixed = survey;
        for (std::size_t row = 0; row < fixed.scene.size(); ++row)
            fixed.predicted[row] = fixed.by_exposure[row][exposure];
        for (const auto& run : runs) CHECK(score(run).accuracy > score(fixed).accuracy);
    }
}

TEST_CASE("A shipped scenario runs by name, and so does a copy of it elsewhere") {
    const TemporaryFolder folder;
    CHECK_THAT(must_run_bracket({"scenarios"}).out,
               ContainsSubstring("papers/mvp ") && !ContainsSubstring("plain-rig"));
    write_file(folder / "mine.toml", must_run_bracket({"scenarios", "hdr"}).out);
    for (const auto& [scenario, out] :
         {std::pair<std::string, std::string>{"hdr", "shipped"}, {folder / "mine.toml", "copied"}})
        must_run_bracket({"run", scenario, "--set", "data.generate=2", "--only", "mvp", "--out", folder / out});
    check_same(read_results(folder / "copied").runs.at(0), read_results(folder / "shipped").runs.at(0));
    CHECK_THAT(run_bracket({"run", "hdr.toml"}).err, ContainsSubstring("there is no file hdr.toml"));
}

TEST_CASE("Each point of a sweep prepares a plugin once") {
    Study study(methods({"faulty"}));
    CHECK(study.run("out", {faulty_folder(), "sweep.seed=[0,1]"}).size() == 2);
    CHECK_THAT(study.refusal({faulty_folder(), "sweep.views=[{count=1},{count=2}]", "views.flip=false"}),
               ContainsSubstring("the sweep replaces the whole of views"));
}

TEST_CASE("A picture that changes after it was hashed is refused") {
    const TemporaryFolder folder;
    for (const auto* kind : {"simulated", "photos"}) {
        put_shape(folder / "red_star/a.png", "red_star");
        put_shape(folder / "blue_star/a.png", "blue_star");
        auto settings = Setting::parse(std::format("data = {{kind = '{}', path = '.'}}", kind), "test", folder.path());
        const auto dataset = DataSettings(settings).open().first;
        put_shape(folder / "blue_star/a.png", "red_star");
        const auto camera = dataset.camera(dataset.scenes.at(0), dataset.lights.at(0));
        CHECK_THROWS_WITH(camera->capture({.exposure = {250, 0.25, 16}, .is_auto = true}),
                          ContainsSubstring("blue_star/a.png changed during the run"));
    }
}

TEST_CASE("Data that would be scored in part, or clipped, is refused or read as asked") {
    Study study(methods({"auto"}));
    for (const auto* file : {"train/red_star/a.png", "val/red_star/b.png", "val/blue_star/b.png", "test/red_star/c.png",
                             "test/blue_star/c.png"})
        put_shape(study.folder / "photos" / file, "red_star");
    const auto photos = "data.path=" + (study.folder / "photos").string();
    CHECK(study.run("out", {photos, "data.kind=photos", "data.split=test"}).at(0).scene.at(0) == "blue_star/c.png");

    const auto manifest = study.folder / "photos/val/list.csv";
    write_file(manifest, "blue_star/b.png,blue_star\nfile,class\nred_star/b.png,red_star\n");
    CHECK_THAT(study.refusal({"data.path=" + manifest.string()}),
               ContainsSubstring("list.csv:1: a picture is listed above"));
    write_file(manifest, "file\nblue_star/b.png\nred_star/b.png\n");
    CHECK(score(study.run("out", {"data.path=" + manifest.string()}).at(0)).scenes == 2);

    write_file(study.folder / "photos/val/red_star/z.pfm", "PF\n1 1\n-1\n" + std::string(12, '@'));
    CHECK_THAT(study.refusal({photos}), ContainsSubstring("z.pfm is an HDR scene, which a screen would clip"));
    CHECK_THAT(study.refusal({"exposures.shutter='1/1.000'"}), ContainsSubstring("between thousands"));
}

}  // namespace bracket::test
