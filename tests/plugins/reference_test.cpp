// The real plugins against the outputs of their authors' code. tests/reference/README.md gives the tolerances.

#include <bracket_testing.hpp>

#include <format>

#include "core/run/method_episode.hpp"
#include "tests/support/tensors.hpp"

namespace bracket::test {
namespace {

/// The tensors of one case of a reference file.
struct Case {
    const Tensors* file;
    std::string name;
    const Tensor& operator[](const std::string& part) const { return file->at(name + "." + part); }
    [[nodiscard]] const Tensor& text() const { return file->at("text." + name.substr(0, name.find('_'))); }
};

void give(FakeEpisode& episode, const Tensor& features, const Tensor& text) {
    episode.views_per_frame = static_cast<int>(features.size(0));
    episode.features_of = [features](const View& view) { return features[view.number]; };
    episode.model_head = {.class_features = text, .scale = 100};
}

/// The real episode on the tiny CLIP, but with a case's views or features in place of a frame's.
class GivenEpisode final : public MethodEpisode {
public:
    GivenEpisode(const Plan& plan, Stage& stage, Tensor given)
        : MethodEpisode(plan, plan.runs.front(), stage, {}), given_(std::move(given)) {}

    Tensor features(const Views& views, const Prompts& prompts) override {
        if (given_.dim() == 2) return given_.slice(0, 0, std::ssize(views));
        return MethodEpisode::features(replaced(views), prompts);
    }
    ForwardPass forward(const Views& views, const Tuning& tuning, const std::vector<int>& layers) override {
        return MethodEpisode::forward(replaced(views), tuning, layers);
    }
    [[nodiscard]] int view_count() const override { return static_cast<int>(given_.size(0)); }
    void trace(const std::string& name, const Tensor& value) override { seen[name] = value.detach().clone(); }
    void log(const std::string& name, double value) override { seen[name] = at::tensor(value); }

    Tensors seen;

private:
    Views replaced(Views views) {
        for (auto& view : views) view = {.frame = compose(given_[view.number])};
        return views;
    }

    Tensor given_;
};

Tensors play(const std::string& method, const Tensor& given) {
    const TemporaryFolder folder;
    const Scenario scenario(tiny_scenario(folder, "[[method]]\n" + method), {});
    const auto [dataset, labels] = scenario.data.open();
    const auto plan = make_plan(scenario, dataset, labels.classes, load_encoder(scenario.model, {}));
    Stage stage(plan, dataset.scenes.front(), "l1", 0);
    GivenEpisode episode(plan, stage, given);
    const auto outcome = episode.play("in a test");
    CHECK(outcome.predicted == episode.seen.at("logits").argmax().item<int>());
    return episode.seen;
}

std::string promptalign_with(const std::string& statistics) {
    return std::format("use = 'promptalign'\n[method.promptalign]\ncheckpoint = '{}'\n{}\n",
                       reference("maple/model.pth.tar-2").string(), statistics);
}

}  // namespace

TEST_CASE("ZERO matches its authors' code") {
    const auto file = load(reference("zero.safetensors"));
    const auto names = cases_of(file, ".votes");
    REQUIRE(names.size() == 12);
    for (const auto& name : names) {
        CAPTURE(name);
        const Case expected{&file, name};
        FakeEpisode episode;
        give(episode, expected["features"], expected.text());
        const auto hard =
            LoadedPlugin(built_in_plugin("zero"), episode).predict(episode, {episode.shoot_auto()}).scores;
        CHECK(distance(episode.traced.at("order"), expected["order"]) == 0);
        CHECK(distance(episode.traced.at("tied"), expected["tied"]) == 0);
        CHECK(episode.logged.at("tie") == expected["tie"].item<double>());
        const LoadedPlugin softly(built_in_plugin("zero"), episode, {"temperature = 0.0009765625"});
        const auto soft = softly.predict(episode, {episode.shoot_auto()}).scores;
        if (name == "c200_fallback") {
            // The authors' last resort gives its vote to a class that is not tied. We follow what it was meant to do,
            // so that one vote moves to class 97.
            CHECK(hard.argmax().item<int>() == 97);
            for (const auto& moved : {hard - expected["votes"], soft - expected["votes_soft"]}) {
                CHECK_THAT(moved[97].item<double>(), WithinAbs(1, 1e-3));
                CHECK(moved.abs().gt(1e-3).sum().item<int>() == 2);
            }
            continue;
        }
        CHECK(distance(hard, expected["votes"]) < 1e-6);
        CHECK(distance(soft, expected["votes_soft"]) < 1e-3);
        CHECK(hard.argmax().item<int>() == expected["prediction"].item<int>());
    }
}

TEST_CASE("MTA matches its authors' code") {
    const auto file = load(reference("mta.safetensors"));
    const auto names = cases_of(file, ".mode");
    REQUIRE(names.size() == 10);
    for (const auto& name : names) {
        CAPTURE(name);
        const Case expected{&file, name};
        FakeEpisode episode;
        give(episode, expected["features"], expected.text());
        const auto scores =
            LoadedPlugin(built_in_plugin("mta"), episode).predict(episode, {episode.shoot_auto()}).scores;
        CHECK(distance(episode.traced.at("bandwidth"), expected["bandwidth"]) < 1e-5);
        CHECK(distance(episode.traced.at("mode"), expected["mode"]) < 1e-5);
        CHECK(distance(episode.traced.at("weights"), expected["weights"]) < 5e-5);
        CHECK(distance(scores, expected["scores"]) < 2e-4);
        CHECK(scores.argmax().item<int>() == expected["prediction"].item<int>());
    }
}

TEST_CASE("TDA matches its authors' code along a stream") {
    const auto file = load(reference("tda.safetensors"));
    for (const std::string name : {"single", "multi"}) {
        const Case expected{&file, name};
        FakeEpisode episode;
        const LoadedPlugin tda(built_in_plugin("tda"), episode,
                               name == "multi" ? std::vector<std::string>{"positive_alpha = 1", "positive_beta = 8"}
                                               : std::vector<std::string>{});
        for (int index = 0; index < 300; ++index, episode.next()) {
            CAPTURE(name, index);
            give(episode, expected["features"][index], expected["text"]);
            const auto scores = tda.predict(episode, {episode.shoot_auto()}).scores;
            REQUIRE(distance(episode.traced.at("logits"), expected["clip_logits"][index]) < 2e-4);
            REQUIRE_THAT(episode.logged.at("entropy"), WithinAbs(expected["entropy"][index].item<double>(), 5e-5));
            REQUIRE(episode.logged.at("positive") == expected["positive"][index].item<double>());
            REQUIRE(episode.logged.at("negative") == expected["negative"][index].item<double>());
            REQUIRE(distance(scores, expected["scores"][index]) < 2e-4);
            REQUIRE(scores.argmax().item<int>() == expected["prediction"][index].item<int>());
        }
    }
}

TEST_CASE("TPT matches its authors' code, for one step and two") {
    const auto file = load(reference("tpt.safetensors"));
    const auto names = cases_of(file, ".kept");
    REQUIRE(names.size() == 8);
    for (const auto& name : names) {
        const Case expected{&file, name};
        for (const std::string steps : {"0", "1", "2"}) {
            CAPTURE(name, steps);
            const auto seen = play("use = 'tpt'\ntpt.steps = " + steps, expected["features"]);
            CHECK(distance(seen.at("kept"), expected["kept"]) == 0);
            CHECK(distance(seen.at("logits"), expected["logits" + steps]) < 2e-4);
            if (steps == "0") continue;
            CHECK(distance(seen.at("loss"), expected["loss" + steps]) < 2e-5);
            CHECK(relative_distance(seen.at("gradient"), expected["grad" + steps]) < 2e-4);
            CHECK(distance(seen.at("prompt"), expected["prompt" + steps]) < (steps == "1" ? 1e-6 : 5e-5));
        }
    }
}

TEST_CASE("PromptAlign matches its authors' code") {
    const auto file = load(reference("promptalign.safetensors"));
    const auto names = cases_of(file, ".kept");
    REQUIRE(names.size() == 3);
    for (const auto& name : names) {
        CAPTURE(name);
        const Case expected{&file, name};
        const auto seen =
            play(promptalign_with(std::format(
                     "means = '{}'\nvariances = '{}'\nlearning_rate = {}", reference("maple/vis_means.pt").string(),
                     reference("maple/vis_vars.pt").string(), expected["learning_rate"].item<double>())),
                 expected["views"]);
        CHECK(distance(seen.at("untuned_logits"), expected["logits0"]) < 2e-4);
        CHECK(distance(seen.at("kept"), expected["kept"]) == 0);
        CHECK(distance(seen.at("entropy_loss"), expected["entropy_loss"]) < 2e-5);
        CHECK(distance(seen.at("align_loss"), expected["align_loss"]) < 1e-4);
        CHECK(distance(seen.at("logits"), expected["logits1"]) < 2e-4);
        int gradients = 0;
        for (const auto& [key, gradient] : seen) {
            if (!key.starts_with("gradient.")) continue;
            CAPTURE(key);
            CHECK(relative_distance(gradient, expected["grad" + key.substr(key.find('.'))]) < 1e-4);
            ++gradients;
        }
        CHECK(gradients == 9);
    }
}

TEST_CASE("With statistics from its own checkpoint, rounding does not steer PromptAlign") {
    // Layer 0's prompt tokens then equal the source's exactly, and its other tokens do not depend on the prompts.
    const TemporaryFolder folder;
    write_image(folder / "source.png", Image(64, 64, cv::Vec3b(10, 200, 90)));
    const auto views = load(reference("promptalign.safetensors")).at("0.views");
    const auto gradient = [&](const char* weight) {
        return play(promptalign_with(std::format("statistics = '{}'\nlayers = [0]\nalign_weight = {}",
                                                 folder.path().string(), weight)),
                    views)
            .at("gradient.proj.bias");
    };
    CHECK(relative_distance(gradient("1000"), gradient("0")) < 1e-6);
}

}  // namespace bracket::test
