#include "core/run/merge.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/encode/prices.hpp"
#include "core/plan/plan.hpp"
#include "core/run/stream.hpp"
#include "core/store/parallel.hpp"
#include "sensors/camera/studio.hpp"

namespace bracket {
namespace {

RunResults describe(const Plan& plan, const Run& run, const Classes& classes) {
    const auto& model = *plan.model;
    RunResults results{.name = run.method->name,
                       .method = run.method->name,
                       .policy = run.method->policy().source.name,
                       .predictor = run.method->predictor().source.name,
                       .seed = plan.seed,
                       .parameters = run.method->settings->to_toml(),
                       .model = model.name(),
                       .model_hash = model.hash().hex(),
                       .device = model.backend().device_name(),
                       .precision = model.backend().precision(),
                       .threads = thread_count(),
                       .batch = plan.encoder->batch_size(),
                       .captures = plan.dataset.studio ? "simulated" : "none",
                       .studio = plan.dataset.studio ? plan.dataset.studio->resolved : "",
                       .identity = run.identity.hex()};
    for (const auto& [file, content] : run.files) results.files += std::format("{} {}\n", content.hex(), file);
    for (const auto& [id, name] : classes) {
        results.class_ids.push_back(id);
        results.class_names.push_back(name);
    }
    for (const auto& exposure : plan.dataset.exposures) {
        results.isos.push_back(exposure.iso);
        results.shutters_s.push_back(exposure.shutter_s);
        results.apertures.push_back(exposure.f_number);
    }
    return results;
}

}  // namespace

RunResults merge_run(const Plan& plan, const Run& run, const Labels& labels, const Prices& prices,
                     const std::filesystem::path& out) {
    std::map<std::tuple<std::size_t, std::string, int>, Outcome> episodes;
    std::size_t most_kept = 0;
    for (const auto& stream : streams_of(plan)) {
        if (!stream.is_part_of(run)) continue;
        auto outcomes = stream.journal(run, out).outcomes();
        if (outcomes.size() != stream.scenes.size()) {
            throw std::runtime_error(
                std::format("{} lacks episodes of '{}'; run the same command again", out.string(), run.method->name));
        }
        for (std::size_t position = 0; position < outcomes.size(); ++position) {
            most_kept = std::max(most_kept, outcomes[position].kept.size());
            episodes[{stream.scenes[position], stream.light, stream.repeat}] = std::move(outcomes[position]);
        }
    }

    auto results = describe(plan, run, labels.classes);
    for (auto& [episode, outcome] : episodes) {
        const auto& [scene, light, repeat] = episode;
        for (const auto& [name, value] : outcome.logged) {
            results.logged.try_emplace(name, episodes.size(), std::nan("")).first->second[results.scene.size()] = value;
        }
        double compute_s = outcome.own_s;
        for (const auto& [views, depth] : outcome.work) compute_s += prices.seconds(views, depth);
        outcome.kept.resize(most_kept, -1);
        results.scene.push_back(plan.dataset.scenes[scene].id);
        results.light.push_back(light);
        results.repeat.push_back(repeat);
        results.label.push_back(labels.of_scene[scene]);
        results.predicted.push_back(outcome.predicted);
        results.confidence.push_back(outcome.confidence);
        results.capture_s.push_back(outcome.capture_s);
        results.compute_s.push_back(compute_s);
        results.shots.push_back(outcome.shots);
        results.views.push_back(outcome.views);
        results.kept.push_back(std::move(outcome.kept));
    }
    return results;
}

}  // namespace bracket
