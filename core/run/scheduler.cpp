#include "core/run/scheduler.hpp"

#include <algorithm>
#include <format>

#include "core/plugin/guard.hpp"
#include "core/run/method_episode.hpp"
#include "core/run/stream.hpp"
#include "core/run/stream_log.hpp"
#include "core/store/parallel.hpp"
#include "core/store/progress.hpp"

namespace bracket {
namespace {

/// Workers take episodes in stream order and play every method on each. The earliest episode in flight never waits
/// for another, so waiting for state cannot deadlock.
class Scheduler {
public:
    Scheduler(const Plan& plan, const std::filesystem::path& out) : plan_(&plan), streams_(streams_of(plan)) {
        for (const auto& stream : streams_) {
            std::size_t first_to_do = stream.scenes.size();
            std::set<Hash> identities;  // Methods that differ only in name share their results.
            for (const auto& run : plan.runs) {
                if (!stream.is_part_of(run) || !identities.insert(run.identity).second) continue;
                const auto& log =
                    logs_.try_emplace({&run, &stream}, stream.journal(run, out), stream.scenes.size()).first->second;
                first_to_do = std::min(first_to_do, log.first_to_do());
            }
            for (auto position = first_to_do; position < stream.scenes.size(); ++position)
                to_do_.emplace_back(&stream, position);
        }
    }

    Failures play_all(std::size_t most_episodes) {
        for (const auto& run : plan_->runs) {
            if (!run.failure.empty()) fail(run, run.failure);
        }
        const auto total = std::ssize(streams_) * std::ssize(plan_->dataset.scenes);
        Progress progress("Running", "episodes", total, total - std::ssize(to_do_));
        // A worker sleeps while its views are encoded, so it takes more workers than lanes to keep the lanes fed.
        const int workers = plan_->encoder->pads_batches() ? 4 * thread_count() : thread_count() + 1;
        parallel_for(std::min(to_do_.size(), most_episodes), workers, [&](std::size_t index) {
            compute_on_this_thread_only();
            try {
                play(*to_do_[index].first, to_do_[index].second);
            } catch (...) {
                stop_everything();
                throw;
            }
            progress.advance();
        });
        for (auto& [key, log] : logs_) log.flush();
        Failures failures;
        for (const auto& run : plan_->runs) {
            if (failures_.contains(run.identity)) failures[&run] = failures_.at(run.identity);
        }
        return failures;
    }

private:
    void play(const Stream& stream, std::size_t position) {
        const auto& scene = plan_->dataset.scenes[stream.scenes[position]];
        const auto where = std::format("on the scene {}, light {}, repeat {}", scene.id, stream.light, stream.repeat);
        Stage stage(*plan_, scene, stream.light, stream.repeat);
        for (const auto& run : plan_->runs) {
            const auto found = logs_.find({&run, &stream});
            if (found == logs_.end() || position < found->second.first_to_do() || has_stopped(run)) continue;
            auto& log = found->second;
            try {
                auto outcome = MethodEpisode(*plan_, run, stage, [&]() -> Tensors& {
                                   return log.state_for(position);
                               }).play(where);
                stage.rethrow_fault();
                stage.shelf().save();
                log.finish(position, std::move(outcome));
            } catch (const PluginFailure& failure) {
                stage.rethrow_fault();
                stage.shelf().save();
                fail(run, failure.what());
            }
        }
    }

    bool has_stopped(const Run& run) {
        const std::scoped_lock lock(mutex_);
        return stopping_ || failures_.contains(run.identity);
    }

    void fail(const Run& run, const std::string& why) {
        const std::scoped_lock lock(mutex_);
        if (stopping_ || !failures_.emplace(run.identity, why).second) return;
        tell(std::format("error: the method '{}' failed: {}", run.method->name, why));
        for (auto& [key, log] : logs_) {
            if (key.first->identity == run.identity) log.abandon();
        }
    }

    void stop_everything() {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
        for (auto& [key, log] : logs_) log.abandon();
        for (auto& [key, log] : logs_) log.flush();
    }

    const Plan* plan_;
    std::vector<Stream> streams_;
    std::map<std::pair<const Run*, const Stream*>, StreamLog> logs_;
    std::vector<std::pair<const Stream*, std::size_t>> to_do_;
    std::mutex mutex_;
    std::map<Hash, std::string> failures_;
    bool stopping_ = false;
};

}  // namespace

Failures run_episodes(const Plan& plan, const std::filesystem::path& out, std::size_t most_episodes) {
    return Scheduler(plan, out).play_all(most_episodes);
}

}  // namespace bracket
