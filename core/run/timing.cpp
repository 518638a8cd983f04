#include "core/run/timing.hpp"

#include <algorithm>

#include "core/encode/prices.hpp"
#include "core/run/collect.hpp"
#include "core/run/method_episode.hpp"
#include "core/store/stopwatch.hpp"

namespace bracket {
namespace {

/// So that the camera's time neither counts nor overlaps the encoder's.
void render_ahead(const Plan& plan, const Run& run, Stage& stage) {
    MethodEpisode episode(plan, run, stage, {});
    const bool is_auto = run.method->takes_one_auto_shot();
    for (const auto& frame : is_auto ? Frames{episode.shoot_auto()} : episode.shoot(episode.candidates()))
        episode.pixels(frame);
}

}  // namespace

Timing time_episodes(const Plan& plan, const Run& run, std::size_t most_episodes) {
    Prices prices(*plan.encoder, run.method->view_style);
    const auto stream = std::ranges::max(streams_of(plan), {}, [](const Stream& each) { return each.scenes.size(); });
    const auto episodes = std::min(most_episodes, stream.scenes.size());
    double priced_s = 0;
    double timed_s = 0;
    Tensors state;
    // The first episode is played twice, since a process prepares its kernels in it.
    for (std::size_t turn = 0; turn <= episodes; ++turn) {
        Stage stage(plan, plan.dataset.scenes[stream.scenes[turn % episodes]], stream.light, 0, /*uses_cache=*/false);
        render_ahead(plan, run, stage);
        const double camera_before_s = stage.camera_s();
        Outcome outcome;
        const double taken_s = seconds_taken([&] {
            outcome = MethodEpisode(plan, run, stage, [&]() -> Tensors& { return state; }).play("under the stopwatch");
        });
        if (turn == 0) continue;
        timed_s += taken_s - (stage.camera_s() - camera_before_s);
        priced_s += compute_seconds(outcome, prices);
    }
    const auto count = static_cast<double>(episodes);
    return {.episodes = episodes, .priced_s = priced_s / count, .timed_s = timed_s / count};
}

}  // namespace bracket
