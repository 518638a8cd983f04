#include "tools/plugin_trial.hpp"

#include <format>
#include <iostream>

#include "core/plan/plan.hpp"
#include "core/run/scheduler.hpp"
#include "core/run/stream.hpp"
#include "core/store/progress.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/temporary_folder.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

struct CheckFailed : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// All of an outcome but its timing. NaN compares equal to NaN here.
Hash fingerprint(const Outcome& outcome) {
    auto hash = hash_of(outcome.predicted, outcome.confidence, outcome.shots, outcome.views, outcome.kept);
    for (const auto& [name, value] : outcome.logged) hash = hash_of(hash, name, value);
    return hash;
}

void require_same(const std::vector<Outcome>& expected, const std::vector<Outcome>& found, std::string_view advice) {
    for (std::size_t episode = 0; episode < expected.size(); ++episode) {
        if (fingerprint(expected[episode]) == fingerprint(found.at(episode))) continue;
        throw CheckFailed(std::format("episode {} differs in its class, confidence, shots or logged values. {}",
                                      episode + 1, advice));
    }
}

class Trial {
public:
    Trial(const PluginInstance& plugin, const std::vector<std::string>& parameters) : plugin_(&plugin) {
        ::setenv("BRACKET_CACHE", (folder_ / "cache").c_str(), 1);
        for (const auto& shape : fs::directory_iterator(shipped("tests/reference/shapes"))) {
            const auto name = shape.path().filename();
            write_file(folder_ / "shapes" / name / "0.png", read_file(shape.path() / "0.png"));
            write_file(folder_ / "source" / name / "1.png", read_file(shape.path() / "1.png"));
        }
        write_image(folder_ / "degenerate/black/black.png", Image(48, 64, cv::Vec3b::all(0)));
        write_image(folder_ / "degenerate/white/white.png", Image(64, 48, cv::Vec3b::all(255)));
        write_image(folder_ / "degenerate/white/one-pixel.png", Image(1, 1, cv::Vec3b::all(255)));
        write_file(
            folder_ / "scenario.toml",
            "model.source = 'source'\ndata = {path = 'shapes', lights = ['l5']}\nreport.oracles = false\nviews.count = "
            "12\n[[method]]\nname = 'trial'\n");
        const auto& name = plugin.source.name;
        settings_ = {"model.name=" + shipped("tests/reference/tiny-clip").string(), "method.trial.use='" + name + "'",
                     "plugins=" + fs::absolute(plugin.source.file).parent_path().string()};
        for (const auto& parameter : parameters)
            settings_.push_back(std::format("method.trial.{}.{}", name, parameter));
    }

    void runs() { baseline_ = play({}); }

    void is_deterministic() {
        require_same(baseline_, play({}), "Draw randomness from episode.uniform(), and keep no global variables.");
    }

    void restores_state() {
        const auto out = fresh_folder();
        std::vector<Outcome> outcomes;
        for (std::size_t restart = 0; restart < baseline_.size(); ++restart) outcomes = play({}, out, 1);
        require_same(baseline_, outcomes,
                     "Remember things only in episode.state(), with a tensor of its own for each name.");
    }

    void survives_degenerate_frames() {
        const auto data = "data.path=" + (folder_ / "degenerate").string();
        play({data});
        // A camera adds noise. Only without one is a frame exactly black.
        if (plugin_->predictor() != nullptr) play({data, "data.kind=photos", after("auto")});
    }

    void survives_the_least() { play({"views.count=1", "method.trial.budget=1"}); }

    void takes_several_frames() { play({after("mvp"), "method.trial.budget=6"}); }

private:
    [[nodiscard]] std::string after(std::string_view policy) const {
        return std::format("method.trial.use={}+{}", policy, plugin_->source.name);
    }

    fs::path fresh_folder() { return folder_ / std::format("out{}", ++folders_); }

    std::vector<Outcome> play(const std::vector<std::string>& changes) {
        return play(changes, fresh_folder(), std::numeric_limits<std::size_t>::max());
    }

    /// Each call makes the plugin anew, as a restarted process would.
    std::vector<Outcome> play(const std::vector<std::string>& changes, const fs::path& out, std::size_t most_episodes) {
        auto settings = settings_;
        settings.insert(settings.end(), changes.begin(), changes.end());
        const Scenario scenario(folder_ / "scenario.toml", settings);
        auto [dataset, labels] = scenario.data.open();
        const auto plan = make_plan(scenario, std::move(dataset), labels.classes,
                                    load_encoder(scenario.model, Backend::choose("cpu", "auto")));
        const auto failures = run_episodes(plan, out, {}, most_episodes);
        if (!failures.empty()) throw CheckFailed(failures.begin()->second);
        return streams_of(plan).front().journal(plan.runs.front(), out).outcomes();
    }

    const PluginInstance* plugin_;
    TemporaryFolder folder_;
    int folders_ = 0;
    std::vector<std::string> settings_;
    std::vector<Outcome> baseline_;
};

}  // namespace

bool try_plugin(const PluginInstance& plugin, const std::vector<std::string>& parameters) {
    const Quiet quiet;
    Trial trial(plugin, parameters);
    const auto check = [&](std::string_view claim, void (Trial::*run)()) {
        try {
            (trial.*run)();
            std::cout << "ok      " << claim << '\n' << std::flush;
            return true;
        } catch (const CheckFailed& failure) {
            std::cout << "FAILED  " << claim << ": " << failure.what() << '\n' << std::flush;
            return false;
        }
    };
    try {
        if (!check("runs on ordinary scenes", &Trial::runs)) return false;
    } catch (const InputError& error) {
        throw InputError(std::format("{}\nParameters for the test are given with --set KEY=VALUE.", error.what()));
    }
    bool passed = check("gives the same answers twice", &Trial::is_deterministic);
    passed &= check("gives the same answers when restarted after every episode", &Trial::restores_state);
    passed &= check("answers for black, white and one-pixel scenes", &Trial::survives_degenerate_frames);
    passed &= check("answers with one view and one candidate", &Trial::survives_the_least);
    if (plugin.predictor() != nullptr) passed &= check("answers for several frames", &Trial::takes_several_frames);
    return passed;
}

}  // namespace bracket
