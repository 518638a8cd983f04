#include "core/plan/plan.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <set>

#include "core/run/collect.hpp"
#include "sensors/camera/exposure_grid.hpp"
#include "tests/support/support.hpp"

namespace bracket::test {
namespace {

double mean_capture_s(const Budget& budget, int episodes) {
    double sum = 0;
    for (int episode = 0; episode < episodes; ++episode) {
        for (const auto& exposure : budget.choose(ExposureGrid{}.all(), Random(episode))) sum += exposure.shutter_s;
    }
    return sum / episodes;
}

std::string identity_of(const fs::path& file, const std::vector<std::string>& changes) {
    const Scenario scenario(file, changes);
    auto [dataset, labels] = scenario.data.open();
    const auto plan = make_plan(scenario, dataset, labels.classes,
                                load_encoder(scenario.model, Backend::choose("cpu", scenario.model.precision)));
    return describe_run(scenario, plan, plan.runs.front(), labels).identity;
}

}  // namespace

TEST_CASE("The budgets cost the published capture times") {
    CHECK_THAT(mean_capture_s({}, 1), WithinAbs(2.409, 1e-9));
    CHECK_THAT(mean_capture_s({Budget::Rule::csa3, 21}, 20), WithinAbs(0.909, 1e-9));
    CHECK_THAT(mean_capture_s({Budget::Rule::csa1, 12}, 4000),
               WithinAbs(2.409 * 12 / 27, 0.02));  // Four standard errors.
}

TEST_CASE("A budget takes that many distinct exposures, in the scenario's order") {
    const auto all = ExposureGrid{}.all();
    for (const auto rule : {Budget::Rule::csa1, Budget::Rule::csa2, Budget::Rule::csa3}) {
        for (int count = 1; count <= 27; ++count) {
            const auto chosen = Budget{rule, count}.choose(all, Random(count));
            auto expected = all;
            std::erase_if(expected,
                          [&](const Exposure& exposure) { return std::ranges::count(chosen, exposure) == 0; });
            REQUIRE(std::ssize(chosen) == count);
            REQUIRE(chosen == expected);
        }
    }
}

TEST_CASE("csa2 draws evenly from the cells") {
    const ExposureGrid grid{.isos = {1, 2, 3, 4}, .shutters_s = {1, 2, 3, 4}, .f_numbers = {1, 2, 3, 4}};
    for (int episode = 0; episode < 50; ++episode) {
        std::map<std::array<bool, 3>, int> cells;
        for (const auto& exposure : Budget{Budget::Rule::csa2, 16}.choose(grid.all(), Random(episode))) {
            ++cells[{exposure.iso > 2, exposure.shutter_s > 2, exposure.f_number > 2}];
        }
        REQUIRE(cells.size() == 8);
        for (const auto& [cell, count] : cells) REQUIRE(count == 2);
    }
}

TEST_CASE("A lone plugin gets its partner") {
    const TemporaryFolder folder;
    const Scenario scenario(
        tiny_scenario(
            folder,
            "[[method]]\nuse='lens'\n[[method]]\nuse='zero'\n[[method]]\nuse='mvp'\n[[method]]\nuse='mvp + zero'"),
        {});
    std::vector<std::string> pairs;
    for (const auto& method : scenario.methods)
        pairs.push_back(method.policy().source.name + "+" + method.predictor().source.name);
    CHECK(pairs == std::vector<std::string>{"lens+zero-shot", "auto+zero", "mvp+mvp", "mvp+zero"});
}

TEST_CASE("A mistake in a scenario is reported with its line and the nearest valid name") {
    // The method's table starts on line 9.
    const auto [text, message] = GENERATE(table<std::string, std::string>({
        {"[[method]]\nuse = 'lense'", ":10: method.use: unknown plugin 'lense'; did you mean 'lens'?"},
        {"[[method]]\nues = 'lens'", ":10: method.ues: unknown key 'ues'; did you mean 'use'?"},
        {"[[method]]\nuse = 'mvp'\nmvp.kep = 2", ":11: method.mvp.kep: unknown parameter 'kep'; did you mean 'keep'?"},
        {"[[method]]\nuse = 'mvp'\nbudgt = 2", ":11: method.budgt: unknown key 'budgt'; did you mean 'budget'?"},
        {"[[method]]\nuse = 'mvp'\ncandidates = 'csa4'", ":11: method.candidates: unknown value 'csa4'"},
        {"[[method]]\nuse = 'mvp'\nbudget = 28", ":11: method.budget: expected a number from 1 up to 27, not 28"},
        {"[[method]]\nuse = 'zero'\nzero.keep = 30", ":11: method.zero.keep: expected a number above 0 up to 1"},
        {"[[method]]\nuse = 'zero'\nzero.keep = '0.3'", "expected a number, not the text \"0.3\""},
        {"[[method]]\nuse = 'zero+lens'", ":10: method.use: 'zero' is not a capture policy"},
        {"[[method]]\nuse = 'tpt'\ntemplates = 'a photo'", ":11: method.templates: 'a photo' has no {}"},
        {"[[method]]\nuse = 'auto'\n[[method]]\nuse = 'auto'", ":11: method: two methods are named 'auto'"},
        {"[[methods]]\nuse = 'auto'", ":9: methods: unknown key 'methods'; did you mean 'method'?"},
        {"[method]\nuse = 'auto'", "two pairs of brackets"},
        {"[[method]]\nuse = 'auto'\n[exposures]\niso = [100, 50]",
         ":12: exposures.iso: the Canon EOS RP takes values from 100"},
        {"[[method]]\nuse = 'auto'\n[exposures]\nshutter = ['1/4', 0.25]", "0.25 is listed twice"},
        {"[[method]]\nuse = auto", ":10: not valid TOML"},
    }));
    const TemporaryFolder folder;
    CHECK_THROWS_WITH(Scenario(tiny_scenario(folder, text), {}),
                      ContainsSubstring(message) && ContainsSubstring("scenario.toml"));
}

TEST_CASE("A value from --set reaches any key, and is checked like the file") {
    const TemporaryFolder folder;
    const auto file = tiny_scenario(folder, "[[method]]\nname = 'short'\nuse = 'lens'");
    const Scenario scenario(
        file, {"seed=3", "method.short.budget=5", "exposures.shutter=[\"1/30\"]", "views.augment=augmix"});
    CHECK(scenario.seed == 3);
    CHECK(scenario.methods[0].budget.count == 5);
    CHECK(scenario.methods[0].view_style.augment == Augment::augmix);
    CHECK(scenario.data.exposures().size() == 9);
    CHECK_THROWS_WITH(Scenario(file, {"data.ligths=l1"}),
                      ContainsSubstring("--set data.ligths=l1") && ContainsSubstring("'lights'?"));
    CHECK_THROWS_WITH(Scenario(file, {"method.shot.budget=5"}), ContainsSubstring("did you mean 'short'?"));
    CHECK_THROWS_WITH(Scenario(file, {"data.lights=l2"}), ContainsSubstring("unknown light 'l2'"));
}

TEST_CASE("A run's identity follows all that it reads, and no name or path") {
    const TemporaryFolder folder;
    const auto file = tiny_scenario(folder, "[[method]]\nname = 'm'\nuse = 'mvp'");
    const auto original = identity_of(file, {});
    std::set identities{original};
    for (const auto* change :
         {"seed=1", "data.seed=1", "data.limit=7", "views.count=5", "views.flip=false", "views.min_area=0.5",
          "views.augment=augmix", "exposures.iso=[100]", "model.templates=clip-7", "method.m.budget=3",
          "method.m.mvp.keep=1", "camera.sensor.serial=1", "rig.subject.white_cd_m2=9", "method.m.mvp.layers=[2]",
          "method.m.use=mvp+zero"}) {
        CAPTURE(change);
        CHECK(identities.insert(identity_of(file, {change})).second);
    }
    fs::copy(reference("shapes"), folder / "moved", fs::copy_options::recursive);
    fs::copy(shipped("rigs/es-screen.toml"), folder / "rig.toml");
    const std::vector<std::string> copies{"data.path=" + (folder / "moved").string(),
                                          "data.rig=" + (folder / "rig.toml").string(), "method.m.name=other"};
    CHECK(identity_of(file, copies) == original);

    write_file(folder / "rig.toml", read_file(folder / "rig.toml") + "[lights.new]\n");
    CHECK(identities.insert(identity_of(file, copies)).second);
    for (const auto& photo : list_photos(folder / "moved")) write_image(photo.file, Image(8, 8, cv::Vec3b()));
    CHECK(identities.insert(identity_of(file, copies)).second);
}

TEST_CASE("Folders map to classes by WordNet id, index or name") {
    const auto all = imagenet_classes();
    const auto two_hundred = imagenet_classes(true);
    REQUIRE((all.size() == 1000 && two_hundred.size() == 200));
    CHECK(classes_of_folders(all, {"n01443537", "10", "2", "Great_White_Shark"}) == std::vector{1, 10, 2, 2});
    CHECK(classes_of_folders(two_hundred, {"n01443537", "1"}) == std::vector{0, 0});
    CHECK_THROWS_WITH(classes_of_folders(two_hundred, {"n01440764"}), ContainsSubstring("n01440764"));
    CHECK_THROWS_WITH(classes_of_folders(all, {"missile"}), ContainsSubstring("more than one"));
    CHECK(head_rows(classes_named({"dog", "Sea_Lion"}), {"sea lion, otary", "cat", "dog"}) ==
          std::vector<std::int64_t>{2, 0});
    CHECK_THROWS_WITH(head_rows(classes_named({"dgo"}), {"cat", "dog"}), ContainsSubstring("did you mean 'dog'?"));
}

TEST_CASE("A class list is read as editors save it") {
    const TemporaryFolder folder;
    write_file(folder / "classes.txt", "\xEF\xBB\xBFred_star \r\n\r\n# a comment\r\nn01443537");
    const auto classes = read_classes(folder / "classes.txt");
    REQUIRE(classes.size() == 2);
    CHECK(classes[0].name == "red star");
    CHECK(classes[1].name == "goldfish");
    write_file(folder / "classes.txt", "caf\xE9\ntea\n");
    CHECK_THROWS_WITH(read_classes(folder / "classes.txt"), ContainsSubstring("UTF-8"));
}

TEST_CASE("A sample is balanced, keeps all the classes, and ignores stray files") {
    const TemporaryFolder folder;
    fs::copy(reference("shapes"), folder / "shapes", fs::copy_options::recursive);
    for (const auto* stray : {".DS_Store", "red_star/Thumbs.db", "red_star/._0.png", "__MACOSX/red_star/0.png"})
        write_file(folder / "shapes" / stray, "x");
    const auto file = tiny_scenario(folder, "[[method]]\nuse = 'auto'");
    for (const int limit : {5, 24, 100}) {
        const auto [dataset, labels] =
            Scenario(file, {"data.path=" + (folder / "shapes").string(), "data.limit=" + std::to_string(limit)})
                .data.open();
        REQUIRE(labels.classes.size() == 12);
        CHECK(std::ssize(dataset.scenes) == std::min(limit, 48));
        for (int label = 0; label < 12; ++label) CHECK(std::ranges::count(labels.of_scene, label) <= (limit + 11) / 12);
        for (std::size_t scene = 0; scene < dataset.scenes.size(); ++scene)
            CHECK(dataset.scenes[scene].id.starts_with(labels.classes[labels.of_scene[scene]].id));
    }
}

}  // namespace bracket::test
