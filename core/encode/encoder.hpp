#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <thread>

#include "core/api/views.hpp"
#include "core/encode/device_cutter.hpp"
#include "core/model/model.hpp"

namespace bracket {

/// What to take from the vision tower for each view.
struct Probe {
    /// Features, in 16 bits unless the precision is fp32.
    static std::shared_ptr<const Probe> features(const Prompts& prompts = {});
    /// The mean and the variance over the tokens that are pooled, stacked. Per token, that variance is 0.
    static std::shared_ptr<const Probe> moments(const Taps& taps, const Prompts& prompts = {});

    VisionRequest request;
    Pooling pooling = Pooling::pooled;
    Hash key;
};

/// Combines the answers of a moments probe.
class MomentSum {
public:
    void add(const Tensor& of_one_view);
    [[nodiscard]] Moments total() const;

private:
    Tensor values_;
    Tensor squares_;
    int count_ = 0;
};

/// Runs the vision tower on whatever views are queued, from any thread.
///
/// On a CPU each lane is one core with a small batch of its own, which scales better than splitting a product among
/// cores. On CUDA each lane is a stream of the card, which cuts the views itself, and every batch is padded to one
/// shape. Either way, a view's bits do not depend on its companions.
class Encoder {
public:
    using Cut = ViewCut;

    explicit Encoder(const Model& model);
    Encoder(const Encoder&) = delete;
    Encoder& operator=(const Encoder&) = delete;
    virtual ~Encoder() = default;

    virtual std::vector<std::future<Tensor>> submit(const std::shared_ptr<const Probe>& probe, std::vector<Cut> views);

    [[nodiscard]] const Model& model() const { return *model_; }
    [[nodiscard]] int lanes() const { return lane_count_; }
    [[nodiscard]] int batch_size() const { return batch_size_; }
    [[nodiscard]] bool pads_batches() const { return model_->backend().padded_batch > 0; }
    [[nodiscard]] at::ScalarType feature_type() const {
        return model_->backend().precision() == "fp32" ? at::kFloat : at::kHalf;
    }
    /// How many views have gone through the whole tower.
    [[nodiscard]] std::int64_t views_encoded() const { return views_encoded_; }

private:
    struct Job {
        std::shared_ptr<const Probe> probe;
        Cut cut;
        std::shared_ptr<DeviceFrame> frame;  ///< if the device is to cut the view
        std::promise<Tensor> answer;
    };

    void prepare_for_device(std::vector<Job>& jobs) const;
    void serve(const std::stop_token& stop);
    std::vector<Job> take_batch(const std::stop_token& stop);
    [[nodiscard]] Tensor inputs_of(const std::vector<Job>& batch) const;
    Tensor run(const std::vector<Job>& batch);

    const Model* model_;
    int lane_count_;
    int batch_size_;
    std::atomic<std::int64_t> views_encoded_ = 0;
    std::mutex mutex_;
    std::condition_variable_any wake_;
    std::deque<Job> queue_;
    int busy_lanes_ = 0;
    std::vector<std::jthread> lanes_;  // Last, so that they stop first.
};

}  // namespace bracket
