#include "core/run/scheduler.hpp"

#include <algorithm>
#include <format>

#include "core/plugin/guard.hpp"
#include "core/run/method_episode.hpp"
#include "core/run/stream_log.hpp"
#include "core/store/parallel.hpp"
#include "core/store/progress.hpp"

namespace bracket {
namespace {

/// Workers take episodes in stream order and play every method on each. The earliest episode in flight never waits
/// for another, so waiting for state cannot deadlock.
class Scheduler {
public:
    Scheduler(const Plan& plan, std::filesystem::path out) : plan_(&plan), out_(std::move(out)) {
        for (const auto& run : plan.runs) {
            if (!run.failure.empty()) fail(run, run.failure);
        }
    }

    /// Plays each stream for those of its runs that are `wanted`, which is given the stream's index.
    void play_all(const std::vector<Stream>& streams, const std::function<bool(const Run&, std::size_t)>& wanted,
                  std::size_t most_episodes) {
        std::vector<std::pair<const Stream*, std::size_t>> to_do;
        std::int64_t total = 0;
        logs_.clear();
        for (std::size_t index = 0; index < streams.size(); ++index) {
            const auto& stream = streams[index];
            std::size_t first_to_do = stream.scenes.size();
            std::set<Hash> keys;  // Methods that differ only in name share their results.
            for (const auto& run : plan_->runs) {
                if (!stream.is_part_of(run) || has_stopped(run) || !wanted(run, index) || !keys.insert(run.key).second)
                    continue;
                const auto& log =
                    logs_.try_emplace({&run, &stream}, stream.journal(run, out_), stream.scenes.size()).first->second;
                first_to_do = std::min(first_to_do, log.first_to_do());
            }
            for (auto position = first_to_do; position < stream.scenes.size(); ++position)
                to_do.emplace_back(&stream, position);
            if (!keys.empty()) total += std::ssize(stream.scenes);
        }
        Progress progress("Running", "episodes", total, total - std::ssize(to_do));
        // A worker sleeps while its views are encoded, so it takes more workers than lanes to keep the lanes fed.
        const int workers = plan_->encoder->pads_batches() ? 4 * thread_count() : thread_count() + 1;
        parallel_for(std::min(to_do.size(), most_episodes), workers, [&](std::size_t index) {
            compute_on_this_thread_only();
            try {
                play(*to_do[index].first, to_do[index].second);
            } catch (...) {
                stop_everything();
                throw;
            }
            progress.advance();
        });
        for (auto& [key, log] : logs_) log.flush();
    }

    [[nodiscard]] Failures failures() const {
        Failures failures;
        for (const auto& run : plan_->runs) {
            if (failures_.contains(run.key)) failures[&run] = failures_.at(run.key);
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
            bool lacks_state = false;
            const auto state = [&]() -> Tensors& {
                lacks_state = !stream.is_whole;
                if (lacks_state) throw std::runtime_error("a shard has no state");
                return log.state_for(position);
            };
            Outcome outcome;
            std::optional<std::string> failure;
            try {
                outcome = MethodEpisode(*plan_, run, stage, state).play(where);
            } catch (const PluginFailure& error) {
                failure = error.what();
            }
            stage.rethrow_fault();
            stage.save_to_cache();
            if (lacks_state) {
                log.finish(position, {.needs_whole_stream = true});
            } else if (failure) {
                fail(run, *failure);
            } else {
                log.finish(position, std::move(outcome));
            }
        }
    }

    bool has_stopped(const Run& run) {
        const std::scoped_lock lock(mutex_);
        return stopping_ || failures_.contains(run.key);
    }

    void fail(const Run& run, const std::string& why) {
        const std::scoped_lock lock(mutex_);
        if (stopping_ || !failures_.emplace(run.key, why).second) return;
        tell(std::format("error: the method '{}' failed: {}", run.name, why));
        for (auto& [key, log] : logs_) {
            if (key.first->key == run.key) log.abandon();
        }
    }

    void stop_everything() {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
        for (auto& [key, log] : logs_) log.abandon();
        for (auto& [key, log] : logs_) log.flush();
    }

    const Plan* plan_;
    std::filesystem::path out_;
    std::map<std::pair<const Run*, const Stream*>, StreamLog> logs_;
    std::mutex mutex_;
    std::map<Hash, std::string> failures_;
    bool stopping_ = false;
};

}  // namespace

bool needs_whole_stream(const std::vector<Outcome>& outcomes) {
    return std::ranges::any_of(outcomes, &Outcome::needs_whole_stream);
}

Failures run_episodes(const Plan& plan, const std::filesystem::path& out, const Shard& shard,
                      std::size_t most_episodes) {
    Scheduler scheduler(plan, out);
    const auto shares = streams_of(plan, shard);
    scheduler.play_all(shares, [](const Run& /*run*/, std::size_t /*stream*/) { return true; }, most_episodes);
    if (shard.count > 1) {
        const auto remembers = [&](const Run& run, std::size_t stream) {
            return needs_whole_stream(shares[stream].journal(run, out).outcomes());
        };
        scheduler.play_all(streams_of(plan, shard, /*whole=*/true), remembers, most_episodes);
    }
    return scheduler.failures();
}

}  // namespace bracket
