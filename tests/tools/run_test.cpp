// `bracket run` and its companions, as a user runs them.

#include <catch2/generators/catch_generators.hpp>
#include <nlohmann/json.hpp>

#include <csignal>
#include <format>

#include "core/results/score.hpp"
#include "core/store/hash.hpp"
#include "tests/support/mock_hub.hpp"
#include "tests/support/study.hpp"
#include "tests/support/tensors.hpp"

namespace bracket::test {

TEST_CASE("Plain photographs score as in the reference") {
    Study study(methods({"zero-shot"}));
    const auto run = study.run("out", {"data.kind=photos", "data.limit=48", "model.precision=fp32"}).at(0);
    const auto expected = load(reference("clip.safetensors"));
    CHECK(distance(at::tensor(run.label), expected.at("label")) == 0);
    CHECK(distance(at::tensor(run.predicted), expected.at("logits").argmax(1)) == 0);
    CHECK(distance(at::tensor(run.confidence), expected.at("logits").softmax(1).amax(1)) < 1e-4);
    CHECK(std::isnan(run.capture_s.at(0)));
    CHECK(run.precision == "fp32");
    CHECK_THAT(study.last.out, ContainsSubstring("83.3") && ContainsSubstring("plain photographs"));  // 40 of 48
}

TEST_CASE("All seven methods run on the shapes, and choosing the exposure beats auto-exposure") {
    const TemporaryFolder folder;
    must_run_bracket(
        {"run", source_tree() / "scenarios/shapes.toml", "--out", folder.path(), "--set", "views.count=16"});
    std::map<std::string, Score> scores;
    for (const auto& run : read_results(folder / "results.h5").runs) scores[run.method] = score(run);
    REQUIRE(scores.size() == 8);
    CHECK(scores["lens"].ci_low > scores["zero-shot"].ci_high);
    CHECK(scores["mvp"].ci_low > scores["zero"].ci_high);
}

TEST_CASE("Every predictor works after every policy") {
    std::vector<std::string> uses;
    for (const std::string policy : {"auto+", "fixed+", "random+", "lens+", "mvp+"}) {
        for (const auto* predictor : {"zero-shot", "zero", "mta", "tda", "tpt", "promptalign", "mvp"})
            uses.push_back(policy + predictor);
    }
    const auto runs = Study(methods(uses)).run("out", {"data.limit=2"});
    REQUIRE(runs.size() == 35);
    for (const auto& run : runs) CHECK(run.kept.at(3).size() == (run.method.starts_with("mvp") ? 5 : 1));
}

TEST_CASE("Results do not depend on threads, other methods or the cache") {
    Study study(methods({"random+tda", "mvp", "lens+tpt", "zero"}) + "views.augment = 'augmix'");
    const auto cold = study.run("cold");
    CHECK_THAT(study.last.err, !ContainsSubstring("Encoded 0 views"));
    const auto warm = study.run("warm");
    CHECK_THAT(study.last.err, ContainsSubstring("Encoded 0 views"));
    for (std::size_t index = 0; index < cold.size(); ++index) {
        check_same(warm.at(index), cold[index]);
        const ScopedVariable threads("BRACKET_THREADS", index % 2 == 0 ? "1" : "5");
        const ScopedVariable cache("BRACKET_CACHE", study.folder / std::format("cache{}", index));
        auto command = study.command("alone", {});
        command.insert(command.end(), {"--only", cold[index].method});
        must_run_bracket(command);
        check_same(read_results(study.folder / "alone/results.h5").runs.at(0), cold[index]);
    }
    CHECK(study.run("seeded", {"seed=1"}).at(0).kept != cold.at(0).kept);
}

TEST_CASE("Methods share encodings, and each is charged for all that it asked") {
    Study study(methods({"lens", "mvp", "lens+zero", "fixed"}) + "fixed.exposure = 19");
    const auto runs = study.run("out");
    CHECK_THAT(study.last.err, ContainsSubstring(std::format("Encoded {} views", 12 * 27 * 4)));
    const std::vector shots{27, 27, 27, 1};
    const std::vector views{27, 27 * 4, 27 + 3, 1};
    for (std::size_t index = 0; index < runs.size(); ++index) {
        CHECK(runs[index].shots == std::vector(12, shots[index]));
        CHECK(runs[index].views == std::vector(12, views[index]));
        CHECK_THAT(runs[index].capture_s.at(5), WithinAbs(index < 3 ? 2.409 : 0.25, 1e-9));
        CHECK(runs[index].compute_s.at(5) > 0);
    }
    CHECK(runs[3].kept == std::vector(12, std::vector{19}));

    study.run("ablation",
              {"method.mvp.mvp.keep=2", "method.mvp.mvp.gamma=0.5", "method.mvp.mvp.vote=soft", "method.mvp.budget=6"});
    CHECK_THAT(study.last.err, ContainsSubstring("Encoded 0 views"));
}

TEST_CASE("Repeats have fresh noise, and leave the first one as it was") {
    Study study(methods({"fixed"}) + "fixed.exposure = 27");
    const auto once = study.run("out", {"data.lights=l1"}).at(0);
    const auto twice = study.run("out", {"data.lights=l1", "data.repeats=2"}).at(0);
    CHECK_THAT(study.last.err, ContainsSubstring("Encoded 6 views"));
    CHECK(twice.confidence.at(0) == once.confidence.at(0));
    CHECK(twice.confidence.at(1) != once.confidence.at(0));
    CHECK(score(twice).scenes == 6);
    CHECK(!fs::exists(study.folder / "out/earlier"));
}

TEST_CASE("A killed run resumes to the results of an unbroken one") {
    Study study(methods({"random+tda", "faulty"}) + "faulty = {fault = 'kill', after = 17}");
    const std::vector<std::string> changes{faulty_folder(), "data.limit=24"};
    CHECK(run_bracket(study.command("broken", changes)).code == 128 + SIGKILL);
    const ScopedVariable spared("FAULTY_SPARED", "1");
    const auto resumed = study.run("broken", changes);
    CHECK_THAT(study.last.err, !ContainsSubstring("Running: 0/"));
    const auto unbroken = study.run("unbroken", changes);
    for (std::size_t index = 0; index < 2; ++index) check_same(resumed.at(index), unbroken.at(index));

    // Each light is a stream of its own, which starts empty and is not in class order.
    std::vector<double> places;
    for (std::size_t row = 0; row < 48; row += 2) places.push_back(resumed[1].logged.at("seen").at(row));
    CHECK(!std::ranges::is_sorted(places));
    CHECK(distance(std::get<0>(at::tensor(places).sort()), at::arange(24)) == 0);
}

TEST_CASE("Changing one method runs only that one, and sets the older results aside") {
    Study study(methods({"lens", "zero"}));
    const auto before = study.run("out");
    const auto after = study.run("out", {"method.zero.zero.keep=1"});
    CHECK(after.at(0).compute_s == before.at(0).compute_s);  // A time that is measured again never repeats exactly.
    CHECK(after.at(1).identity != before.at(1).identity);
    check_same(read_results(study.folder / "out/earlier/results-1.h5").runs.at(1), before.at(1));
}

TEST_CASE("A plugin that throws or returns nonsense fails its own run only") {
    const auto [fault, message] = GENERATE(table<std::string, std::string>({{"throw", "on purpose"},
                                                                            {"nan", "NaN"},
                                                                            {"complex", "its state 'phase'"},
                                                                            {"shape", "shape [11], not [12]"}}));
    const Study study(methods({"faulty", "tda"}));
    const auto finished = run_bracket(study.command(
        "out", {faulty_folder(), "method.faulty.faulty.after=2", "method.faulty.faulty.fault='" + fault + "'"}));
    CHECK(finished.code == 1);
    CHECK_THAT(finished.err, ContainsSubstring("the plugin 'faulty' stopped on the scene ") &&
                                 ContainsSubstring(".png, light l") && ContainsSubstring(message));
    const auto runs = read_results(study.folder / "out/results.h5").runs;
    REQUIRE(runs.size() == 1);
    CHECK(runs[0].method == "tda");
    CHECK(runs[0].scene.size() == 12);
}

TEST_CASE("A fault before the run fails one method, and leaves no stale results") {
    Study study(methods({"faulty", "auto"}));
    study.run("out", {faulty_folder()});
    auto command = study.command("out", {faulty_folder(), "method.faulty.faulty.fault=prepare"});
    const auto finished = run_bracket(command);
    CHECK(finished.code == 1);
    CHECK_THAT(finished.err, ContainsSubstring("unprepared"));
    CHECK(read_results(study.folder / "out/results.h5").runs.size() == 1);

    command.insert(command.end(), {"--only", "faulty"});
    CHECK(run_bracket(command).code == 1);
    CHECK(!fs::exists(study.folder / "out/results.h5"));
    CHECK(fs::exists(study.folder / "out/earlier/results-2.h5"));

    // Without its folder the plugin is unknown, which --only does not mind.
    must_run_bracket({"run", study.file, "--out", study.folder / "out", "--only", "auto"});
}

TEST_CASE("A folder that a plugin names is part of the run's identity") {
    Study study("[[method]]\nname = 'v0.5'\nuse = 'faulty'");
    const auto identity_with = [&](const char* content) {
        write_file(study.folder / "data/inner/file", content);
        return study.run("out", {faulty_folder(), "method.v0.5.faulty.data=" + (study.folder / "data").string()})
            .at(0)
            .identity;
    };
    CHECK(identity_with("one") != identity_with("two"));
}

TEST_CASE("A plugin that crashes is named, and finished work is kept") {
    const Study study(methods({"lens", "faulty"}) + "faulty = {fault = 'crash', after = 5}");
    const auto finished = run_bracket(study.command("out", {faulty_folder()}));
    CHECK(finished.code == 128 + SIGSEGV);
    CHECK_THAT(finished.err, ContainsSubstring("faulty.so) crashed on the scene"));
    auto command = study.command("out", {faulty_folder()});
    command.insert(command.end(), {"--only", "lens"});
    CHECK_THAT(must_run_bracket(command).err, !ContainsSubstring("Running: 0/"));
}

TEST_CASE("A damaged photograph stops the run with its name") {
    const Study study(methods({"tda", "lens"}));
    fs::copy(reference("shapes"), study.folder / "shapes", fs::copy_options::recursive);
    write_file(study.folder / "shapes/red_star/2.png", "not a picture");
    CHECK_THAT(study.refusal({"data.limit=48", "data.path=" + (study.folder / "shapes").string()}),
               ContainsSubstring("red_star/2.png is damaged") && !ContainsSubstring("plugin"));
}

TEST_CASE("Source statistics are the same from a folder and from a file, and must fit the run") {
    Study study(methods({"mvp"}));
    for (const auto* shape : {"red_star", "blue_circle"})
        write_image(study.folder / "source" / (shape + std::string(".jpg")),
                    read_image(reference("shapes") / shape / "0.png"));
    const auto folder = (study.folder / "source").string();
    const auto file = (study.folder / "source.safetensors").string();
    for (const std::string kind : {"per-token", "pooled"}) {
        must_run_bracket(
            {"stats", folder, "--model", reference("tiny-clip"), "--device", "cpu", "--statistics", kind, "-o", file});
        const auto from_folder = study.run("a", {"model.source=" + folder, "method.mvp.mvp.statistics=" + kind}).at(0);
        check_same(study.run("b", {"model.source=" + file, "method.mvp.mvp.statistics=" + kind}).at(0), from_folder);
    }
    const auto source = "model.source=" + file;
    CHECK_THAT(study.refusal({source, "method.mvp.mvp.statistics=per-token"}), ContainsSubstring("they are pooled"));
    CHECK_THAT(study.refusal({source, "method.mvp.mvp.layers=[4]"}), ContainsSubstring("lack layer 4"));
    CHECK_THAT(study.refusal({"model.source=" + (source_tree() / "scenarios/vit-source.safetensors").string()}),
               ContainsSubstring("they are of google/vit-base-patch16-224"));
    CHECK_THAT(study.refusal({"model.source=" + reference("clip.safetensors").string()}),
               ContainsSubstring("did not write"));
    CHECK_THAT(study.refusal({"model.source=" + reference("shapes").string()}),
               ContainsSubstring("would include the scene"));
    must_run_bracket({"stats", reference("shapes"), "--model", reference("tiny-clip"), "-o", file});
    CHECK_THAT(study.refusal({source}), ContainsSubstring("would include the scene"));
}

TEST_CASE("PromptAlign takes statistics from bracket stats, and refuses a missing or wrong checkpoint") {
    Study study("[[method]]\nname = 'p'\nuse = 'promptalign'");
    write_image(study.folder / "source/grey.png", Image(64, 64, cv::Vec3b::all(90)));
    const auto file = (study.folder / "source.safetensors").string();
    const auto checkpoint = reference("maple/model.pth.tar-2").string();
    const auto with = [&](const std::string& maple) {
        return std::vector{"method.p.promptalign.checkpoint=" + maple, "method.p.promptalign.statistics=" + file};
    };
    must_run_bracket(
        {"stats", study.folder / "source", "--model", reference("tiny-clip"), "--maple", checkpoint, "-o", file});
    CHECK_THAT(study.run("out", with(checkpoint)).at(0).files, ContainsSubstring(hash_file(checkpoint).hex()));

    const auto where = ContainsSubstring("drive.google.com");
    CHECK_THAT(study.refusal({}), ContainsSubstring("checkpoint is not set") && where);
    CHECK_THAT(study.refusal({with(checkpoint).front()}), ContainsSubstring("bracket stats --maple") && where);
    CHECK_THAT(study.refusal(with("/nowhere/model.pth.tar-2")), ContainsSubstring("/nowhere/model.pth.tar-2") && where);
    CHECK_THAT(study.refusal(with(reference("maple/vis_means.pt"))),
               ContainsSubstring("no prompt_learner.ctx") && where);
    const auto altered = [&](const std::string& name) {
        auto tensors = load(checkpoint);
        tensors.at("state_dict." + name) += 1;
        write_file(study.folder / "altered", to_safetensors({.tensors = tensors}));
        return study.refusal(with(study.folder / "altered"));
    };
    CHECK_THAT(altered("image_encoder.class_embedding"), ContainsSubstring("another CLIP model"));
    CHECK_THAT(altered("prompt_learner.ctx"), ContainsSubstring("other prompts"));
}

TEST_CASE("MTA and TDA run on a classifier, and methods that need text say so first") {
    const auto classifier = "model.name=" + (oracle("tiny_vit") / "model").string();
    CHECK(Study(methods({"mta", "lens+tda", "zero"})).run("out", {classifier}).size() == 3);
    for (const auto* use : {"tpt", "promptalign"})
        CHECK_THAT(Study(methods({use})).refusal({classifier}), ContainsSubstring("needs a text tower"));
    CHECK_THAT(Study(methods({"tpt"})).refusal({"model.templates=clip-7"}), ContainsSubstring("single template"));
    CHECK_THAT(Study(methods({"lens"})).refusal({"data.kind=photos"}),
               ContainsSubstring("plain photographs have none"));
}

TEST_CASE("With no model named, a folder of classes in words runs on the default CLIP") {
    const MockHub hub("openai/clip-vit-base-patch16",
                      oracle("clip_replica", {fs::canonical(shipped("imagenet-classes.tsv"))}) / "strided");
    const TemporaryFolder folder;
    for (const auto* name : {"tabby cat/1.JPG", "café_crème/a b.png"})
        write_image(folder / "photos" / name, read_image(reference("shapes/red_star/0.png")));
    write_file(folder / "mine.toml",
               "data = {path = 'photos', lights = 'l1'}\nviews.count = 2\n" + methods({"zero-shot", "tpt"}));
    must_run_bracket({"run", folder / "mine.toml", "--out", folder / "out"});
    const auto run = read_results(folder / "out/results.h5").runs.at(1);
    CHECK(run.model == "openai/clip-vit-base-patch16");
    CHECK(run.class_names == std::vector<std::string>{"café crème", "tabby cat"});
    CHECK(run.logged.at("loss").at(0) < std::log(2.0));
}

TEST_CASE("h5py reads the documented layout, and bracket report repeats the table") {
    Study study(methods({"mvp", "auto"}));
    const auto runs = study.run("out");
    const auto file = study.folder / "out/results.h5";
    CHECK(must_run_bracket({"report", file}).out == study.last.out);
    CHECK(must_run_bracket({"report", study.folder / "out", "--format", "csv"})
              .out.starts_with("method,n,accuracy,ci_low,ci_high,capture_s,compute_s,shots,views,"));
    CHECK(run_bracket({"report", study.file}).code == 2);

    write_file(study.folder / "resolved.toml", read_results(file).scenario);
    must_run_bracket({"run", study.folder / "resolved.toml", "--device", "cpu", "--out", study.folder / "again"});
    CHECK(read_results(study.folder / "again/results.h5").runs.at(0).identity == runs.at(0).identity);

    auto command = oracle_command("read_results");
    command.push_back(file);
    const auto found = nlohmann::json::parse(must_run(command).out);
    CHECK(found["attributes"] == nlohmann::json{"commit", "format_version", "scenario", "version"});
    const auto& mvp = found["runs"]["mvp"];
    CHECK(mvp["shapes"] ==
          nlohmann::json::parse(R"({"scene": [12], "light": [12], "repeat": [12], "label": [12], "predicted": [12],
        "confidence": [12], "capture_s": [12], "compute_s": [12], "shots": [12], "views": [12], "kept": [12, 5], "log/tie": [12],
        "classes/id": [12], "classes/name": [12], "exposures/iso": [27], "exposures/shutter_s": [27], "exposures/aperture": [27],
        "sweep/key": [0], "sweep/value": [0]})"));
    for (const auto* name : {"method", "seed", "parameters", "model", "model_hash", "device", "precision", "captures"})
        CHECK(std::ranges::count(mvp["attributes"], name) == 1);
    CHECK_THAT(mvp["accuracy"].get<double>(), WithinAbs(score(runs.at(0)).accuracy, 1e-9));
    auto first_class = mvp["first_class"].get<std::string>();
    std::ranges::replace(first_class, ' ', '_');
    CHECK(mvp["first_scene"].get<std::string>().starts_with(first_class));
}

TEST_CASE("bracket render writes a capture or a contact sheet") {
    const TemporaryFolder folder;
    const auto photo = reference("shapes/red_star/0.png").string();
    const auto brightness = [&](std::vector<std::string> options) {
        options.insert(options.begin(), {"render", photo, "-o", folder / "out.png"});
        must_run_bracket(options);
        return to_tensor(read_image(folder / "out.png")).mean(at::kFloat).item<double>();
    };
    const double dark = brightness({"--iso", "250", "--shutter", "1ms", "--aperture", "f/9"});
    const double right = brightness({"--auto", "--metering", "spot"});
    CHECK(dark < 10);
    CHECK_THAT(right, WithinAbs(118, 30));
    CHECK(brightness({"--auto"}) > 200);
    brightness({"--grid"});
    CHECK(read_image(folder / "out.png").cols > 9 * 200);
    for (const auto& wrong : {std::vector<std::string>{"--iso", "250"},
                              {"--auto", "--iso", "250"},
                              {"--auto", "--camera", "nikon"},
                              {"--atuo"}}) {
        std::vector<std::string> words{"render", photo, "-o", folder / "wrong.png"};
        words.insert(words.end(), wrong.begin(), wrong.end());
        CHECK(run_bracket(words).code == 2);
    }
}

}  // namespace bracket::test
