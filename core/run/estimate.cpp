#include "core/run/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "core/encode/prices.hpp"
#include "core/plugin/guard.hpp"
#include "core/run/method_episode.hpp"
#include "core/store/parallel.hpp"
#include "core/store/stopwatch.hpp"

namespace bracket {
namespace {

/// Counts the views, and gives them all the answer of the first.
class CountingEncoder final : public Encoder {
public:
    explicit CountingEncoder(std::shared_ptr<Encoder> real) : Encoder(real->model()), real_(std::move(real)) {}

    std::vector<std::future<Tensor>> submit(const std::shared_ptr<const Probe>& probe,
                                            std::vector<Cut> views) override {
        const int depth = probe->request.depth(model().architecture().vision);
        views_by_depth[probe->request.features ? 0 : std::max(depth, 1)] += static_cast<double>(views.size());
        auto& answer = answers_[probe->key];
        if (!answer.defined()) answer = real_->submit(probe, {views.front()}).front().get();
        std::vector<std::future<Tensor>> answers(views.size());
        std::ranges::generate(answers, [&] {
            std::promise<Tensor> ready;
            ready.set_value(answer);
            return ready.get_future();
        });
        return answers;
    }

    std::map<int, double> views_by_depth;  ///< 0 stands for the whole tower

private:
    std::shared_ptr<Encoder> real_;
    std::map<Hash, Tensor> answers_;
};

class Rehearsal {
public:
    Rehearsal(std::filesystem::path out, const Shard& shard, double budget_per_plan_s)
        : out_(std::move(out)), shard_(shard), budget_s_(budget_per_plan_s) {}

    std::shared_ptr<Encoder> stand_in(const Scenario& scenario, const std::shared_ptr<Encoder>& real) {
        prices_ = std::make_unique<Prices>(*real, scenario.defaults.view_style);
        return encoder_ = std::make_shared<CountingEncoder>(real);
    }

    void rehearse(const Plan& plan) {
        count(plan, {}, estimate);  // Source statistics.
        const auto streams = streams_of(plan, shard_);
        std::set<std::pair<Hash, std::size_t>> claimed;  // Methods that differ only in name share a stream's results.
        std::vector<std::vector<std::size_t>> first_to_do(streams.size());
        const auto first_run = estimate.runs.size();
        for (const auto& run : plan.runs) {
            auto& left = estimate.runs.emplace_back(run.name);
            for (std::size_t index = 0; index < streams.size(); ++index) {
                const auto length = streams[index].scenes.size();
                const bool plays = streams[index].is_part_of(run);
                const auto done = plays && claimed.emplace(run.key, index).second
                                      ? streams[index].journal(run, out_).resume(length).position
                                      : length;
                first_to_do[index].push_back(done);
                left.episodes += plays ? length : 0;
                left.episodes_left += length - done;
            }
        }
        // Each stream is sampled from its end, where every unfinished run has work.
        for (std::size_t index = 0; index < streams.size(); ++index) {
            const auto& stream = streams[index];
            const auto left = stream.scenes.size() - std::ranges::min(first_to_do[index]);
            auto sample = Estimate{.runs = std::vector<Estimate::RunLeft>(plan.runs.size())};
            std::vector<Tensors> states(plan.runs.size());
            const auto most =
                std::min(left, sample_sizes_.contains(stream.name) ? sample_sizes_.at(stream.name) : left);
            std::size_t played = 0;
            for (const Stopwatch clock;
                 played < most && (played == 0 || clock.seconds(1) < budget_s_ / static_cast<double>(streams.size()));)
                play(plan, stream, stream.scenes.size() - ++played, first_to_do[index], states, sample);
            if (played < left) sample_sizes_.emplace(stream.name, played);
            if (played > 0) add(sample, static_cast<double>(left) / static_cast<double>(played), first_run);
        }
        prices_.reset();
        encoder_.reset();  // The next plan's model may not fit beside this one.
    }

    Estimate estimate;

private:
    void play(const Plan& plan, const Stream& stream, std::size_t position, const std::vector<std::size_t>& first_to_do,
              std::vector<Tensors>& states, Estimate& sample) {
        Stage stage(plan, plan.dataset.scenes[stream.scenes[position]], stream.light, stream.repeat);
        for (std::size_t run = 0; run < plan.runs.size(); ++run) {
            if (position < first_to_do[run] || !plan.runs[run].failure.empty()) continue;
            const double camera_before_s = stage.camera_s();
            const Stopwatch clock;
            Outcome outcome;
            try {
                outcome = MethodEpisode(plan, plan.runs[run], stage, [&]() -> Tensors& {
                              return states[run];
                          }).play("in a dry run");
            } catch (const PluginFailure&) {
                stage.rethrow_fault();  // Otherwise it may be the made-up encodings that the plugin could not take.
            }
            stage.save_to_cache();
            // Passes with gradients on a card are not counted, and take turns.
            sample.seconds += std::isnan(outcome.own_s)
                                  ? clock.seconds(1)
                                  : (outcome.own_s + stage.camera_s() - camera_before_s) / thread_count();
            sample.runs[run].views += count(plan, outcome.work, sample);
        }
    }

    /// Takes what the encoder and the cache have counted since the last call. The views are priced as `like`'s first.
    double count(const Plan& plan, const std::vector<Work>& like, Estimate& total) {
        const auto counted = std::exchange(encoder_->views_by_depth, {});
        const auto usual = like.empty() ? Work{.views = 1, .plain_megapixels = 0.2} : like.front();
        constexpr int many = 1024;
        for (const auto& [depth, views] : counted) {
            (depth == 0 ? total.views : total.shallow_views) += views;
            const Work batch{.depth = depth == 0 ? plan.model->shape().blocks : depth,
                             .views = usual.views * many,
                             .crops = usual.crops * many,
                             .plain_megapixels = usual.plain_megapixels * many,
                             .crop_megapixels = usual.crop_megapixels * many};
            total.seconds += views * prices_->seconds(batch) / batch.views;
        }
        total.cache_bytes += static_cast<double>(std::exchange(cache_.disk_bytes, 0));
        return counted.contains(0) ? counted.at(0) : 0;
    }

    void add(const Estimate& sample, double weight, std::size_t first_run) {
        for (const auto total :
             {&Estimate::views, &Estimate::shallow_views, &Estimate::cache_bytes, &Estimate::seconds})
            estimate.*total += weight * (sample.*total);
        for (std::size_t run = 0; run < sample.runs.size(); ++run)
            estimate.runs[first_run + run].views += weight * sample.runs[run].views;
        estimate.is_sampled |= weight > 1;
    }

    std::filesystem::path out_;
    Shard shard_;
    double budget_s_;
    std::map<Hash, std::size_t> sample_sizes_;  // By stream. Later plans keep to them, to see what they share.
    DryCache cache_;
    std::unique_ptr<Prices> prices_;
    std::shared_ptr<CountingEncoder> encoder_;
};

}  // namespace

Estimate estimate_work(const Sweep& sweep, Planner& planner, const std::filesystem::path& out, const Shard& shard) {
    constexpr double budget_s = 6;
    Rehearsal rehearsal(out, shard, budget_s / static_cast<double>(sweep.scenarios.size()));
    planner.for_each_plan(
        [&](const Scenario& /*scenario*/, const Plan& plan, const Labels& /*labels*/) { rehearsal.rehearse(plan); },
        [&](const Scenario& scenario, const std::shared_ptr<Encoder>& real) {
            return rehearsal.stand_in(scenario, real);
        });
    return rehearsal.estimate;
}

}  // namespace bracket
