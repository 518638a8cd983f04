#include "core/run/collect.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "core/encode/prices.hpp"
#include "core/plan/plan.hpp"
#include "core/results/rows.hpp"
#include "core/run/scheduler.hpp"
#include "core/run/timing.hpp"
#include "core/store/parallel.hpp"
#include "core/store/shelf.hpp"

namespace bracket {

RunResults describe_run(const Scenario& scenario, const Plan& plan, const Run& run, const Labels& labels) {
    const auto& model = *plan.model;
    const auto& method = *run.method;
    const auto& swept = run.is_survey ? scenario.swept() : method.swept;
    RunResults results{.name = run.name,
                       .method = run.is_survey ? "survey" : method.name,
                       .policy = run.is_survey ? "" : method.policy().source.name,
                       .predictor = run.is_survey ? "zero-shot" : method.predictor().source.name,
                       .swept_keys = swept.keys,
                       .swept_values = swept.values,
                       .seed = plan.seed,
                       .model = model.name(),
                       .model_hash = model.hash().hex(),
                       .device = model.backend().device_name(),
                       .precision = model.backend().precision(),
                       .threads = thread_count(),
                       .batch = plan.encoder->batch_size(),
                       .captures = plan.dataset.captures,
                       .dataset = plan.dataset.name,
                       .subset = plan.dataset.subset,
                       .data_hash = plan.pictures.hex(),
                       .studio = plan.dataset.studio_values,
                       .shot_overhead_s = plan.dataset.shot_overhead_s,
                       .conditions = hash_of(plan.conditions, scenario.swept().values).hex(),
                       .identity = hash_of(run.key, plan.episodes_hash(), labels.of_scene).hex()};
    results.parameters = run.is_survey ? std::format("repeats = {}", run.repeats) : method.settings->to_toml();
    for (const auto& [file, content] : run.files) results.files += std::format("{} {}\n", content.hex(), file);
    for (const auto& [id, name] : labels.classes) {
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

double compute_seconds(const Outcome& outcome, Prices& prices) {
    double seconds = outcome.own_s;
    for (const auto& work : outcome.work) seconds += prices.seconds(work);
    return seconds;
}

void collect_episodes(RunResults& results, const Plan& plan, const Run& run, const Labels& labels,
                      const std::filesystem::path& out, const Shard& shard) {
    Prices prices(*plan.encoder, run.method->view_style);
    const auto outcomes_of = [&](const Stream& stream) {
        auto outcomes = stream.journal(run, out).outcomes();
        if (outcomes.size() != stream.scenes.size())
            throw std::runtime_error(
                std::format("{} lacks episodes of '{}'; run the same command again", out.string(), run.name));
        return outcomes;
    };
    const auto shares = streams_of(plan, shard);
    for (std::size_t index = 0; index < shares.size(); ++index) {
        auto stream = shares[index];
        if (!stream.is_part_of(run)) continue;
        const std::set own_scenes(stream.scenes.begin(), stream.scenes.end());
        auto outcomes = outcomes_of(stream);
        if (needs_whole_stream(outcomes)) {
            stream = streams_of(plan, shard, /*whole=*/true)[index];
            outcomes = outcomes_of(stream);
        }
        for (std::size_t position = 0; position < outcomes.size(); ++position) {
            const auto scene = stream.scenes[position];
            if (!own_scenes.contains(scene)) continue;
            auto& outcome = outcomes[position];
            for (const auto& [name, value] : outcome.logged) {
                results.logged[name].resize(results.scene.size(), std::nan(""));
                results.logged[name].push_back(value);
            }
            results.scene.push_back(plan.dataset.scenes[scene].id);
            results.light.push_back(stream.light);
            results.repeat.push_back(stream.repeat);
            results.label.push_back(labels.of_scene[scene]);
            results.predicted.push_back(outcome.predicted);
            results.confidence.push_back(outcome.confidence);
            results.capture_s.push_back(outcome.capture_s);
            results.compute_s.push_back(compute_seconds(outcome, prices));
            results.shots.push_back(outcome.shots);
            results.views.push_back(outcome.views);
            results.kept.push_back(std::move(outcome.kept));
            if (run.is_survey) results.by_exposure.push_back(std::move(outcome.by_exposure));
        }
    }
    // Gradient passes on a card cannot be counted, so such a method's episodes get the time of a sample.
    if (std::ranges::any_of(results.compute_s, [](double seconds) { return std::isnan(seconds); })) {
        constexpr std::size_t sample = 10;
        const auto timed_s = cached("prices", hash_of(results.identity, thread_count()),
                                    [&] { return std::format("{}", time_episodes(plan, run, sample).timed_s); });
        std::ranges::fill(results.compute_s, std::stod(timed_s));
    }
    tidy_rows(results);
}

}  // namespace bracket
