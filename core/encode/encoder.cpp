#include "core/encode/encoder.hpp"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>
#include <c10/core/StreamGuard.h>
#include <malloc.h>

#include <algorithm>

#include "core/model/card.hpp"
#include "core/store/parallel.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

/// Enough rows to make good use of each weight, while the activations stay in cache. One view of a ResNet has both.
int cpu_batch(const Model& model) { return model.architecture().resnet ? 1 : 4; }

std::shared_ptr<const Probe> make_probe(VisionRequest request, Pooling pooling) {
    for (auto& prompt : request.prompts) prompt = prompt.detach().clone();
    const auto key = hash_of(hash_tensors(request.prompts), request.layers, request.features, pooling);
    return std::make_shared<const Probe>(Probe{.request = std::move(request), .pooling = pooling, .key = key});
}

/// From one layer's [views, tokens, width], each view's mean and variance, stacked after the views.
Tensor moments_of_views(const Tensor& tokens, Pooling pooling, const Architecture& model) {
    if (pooling == Pooling::per_token) {
        if (model.resnet) throw InputError("a ResNet's stages differ in size, so its statistics can only be pooled");
        return at::stack({tokens, at::zeros_like(tokens)}, 1);
    }
    const auto patches = model.resnet ? tokens : tokens.slice(1, 1, model.vision_tokens());
    const auto mean = patches.mean(1, true);
    // A ResNet's narrower stages are padded with zeros, which add nothing to a distance.
    return at::constant_pad_nd(at::stack({mean.squeeze(1), (patches - mean).square_().mean(1)}, 1),
                               {0, model.vision.width - tokens.size(2)});
}

/// By default glibc hands each layer's activations back to the kernel, and faults them in again for the next.
void keep_freed_memory() {
    ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
    ::mallopt(M_TRIM_THRESHOLD, 256 << 20);
    ::mallopt(M_TOP_PAD, 64 << 20);
}

}  // namespace

std::shared_ptr<const Probe> Probe::features(const Prompts& prompts) { return make_probe({.prompts = prompts}, {}); }

std::shared_ptr<const Probe> Probe::moments(const Taps& taps, const Prompts& prompts) {
    if (taps.layers.empty()) throw std::invalid_argument("moments need at least one layer");
    return make_probe({.prompts = prompts, .layers = taps.layers, .features = false}, taps.pooling);
}

void MomentSum::add(const Tensor& of_one_view) {
    const auto mean = of_one_view[0].to(at::kDouble);
    const auto square = mean.square().add_(of_one_view[1]);
    values_ = count_ == 0 ? mean : values_.add_(mean);
    squares_ = count_ == 0 ? square : squares_.add_(square);
    ++count_;
}

Moments MomentSum::total() const {
    const auto mean = values_ / count_;
    return {.mean = mean.to(at::kFloat), .variance = (squares_ / count_ - mean.square()).clamp_min(0).to(at::kFloat)};
}

Encoder::Encoder(const Model& model)
    : model_(&model),
      lane_count_(pads_batches() ? batches_on_card : thread_count()),
      batch_size_(pads_batches() ? model.backend().padded_batch : cpu_batch(model)) {
    keep_freed_memory();
    for (int lane = 0; lane < lane_count_; ++lane) {
        // The stream is made here, where a card that is busy or full can be reported.
        lanes_.emplace_back([this, stream = side_stream(model.backend().device)](const std::stop_token& stop) {
            const c10::OptionalStreamGuard own_stream(stream);
            serve(stop);
        });
    }
}

std::vector<std::future<Tensor>> Encoder::submit(const std::shared_ptr<const Probe>& probe, std::vector<Cut> views) {
    std::vector<std::future<Tensor>> answers;
    std::vector<Job> jobs;
    for (auto& cut : views)
        answers.push_back(jobs.emplace_back(Job{.probe = probe, .cut = std::move(cut)}).answer.get_future());
    if (pads_batches()) prepare_for_device(jobs);
    const std::scoped_lock lock(mutex_);
    std::ranges::move(jobs, std::back_inserter(queue_));
    wake_.notify_all();
    return answers;
}

void Encoder::prepare_for_device(std::vector<Job>& jobs) const {
    std::shared_ptr<DeviceFrame> frame;
    std::vector<Cut*> for_the_cpu;
    for (auto& job : jobs) {
        if (const auto& crop = job.cut.crop()) {
            if (!frame || !frame->holds(crop->frame))
                frame = std::make_shared<DeviceFrame>(crop->frame, model_->backend().device);
            job.frame = frame;
        } else {
            for_the_cpu.push_back(&job.cut);
        }
    }
    // A lane that made these would keep the card waiting.
    parallel_for(for_the_cpu.size(), thread_count(), [&](std::size_t index) {
        compute_on_this_thread_only();
        auto& cut = *for_the_cpu[index];
        cut = [view = cut()] { return view; };
    });
}

std::vector<Encoder::Job> Encoder::take_batch(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    // A card takes a padded batch in the same time however few views it holds. So while it has work, a batch may fill.
    const auto is_ready = [&] { return std::ssize(queue_) >= (pads_batches() && busy_lanes_ > 0 ? batch_size_ : 1); };
    if (!wake_.wait(lock, stop, is_ready) || stop.stop_requested()) return {};
    // Cores share out a short queue.
    const auto fair_share = pads_batches() ? std::ssize(queue_) : (std::ssize(queue_) + lane_count_ - 1) / lane_count_;
    const auto key = queue_.front().probe->key;
    std::vector<Job> batch;
    for (auto job = queue_.begin();
         job != queue_.end() && std::ssize(batch) < std::min<std::ptrdiff_t>(fair_share, batch_size_);) {
        if (job->probe->key == key) {
            batch.push_back(std::move(*job));
            job = queue_.erase(job);
        } else {
            ++job;
        }
    }
    ++busy_lanes_;
    return batch;
}

void Encoder::serve(const std::stop_token& stop) {
    compute_on_this_thread_only();
    const c10::NoGradGuard no_gradients;
    for (auto batch = take_batch(stop); !batch.empty(); batch = take_batch(stop)) {
        try {
            const auto answers = run(batch).unbind();
            for (std::size_t row = 0; row < batch.size(); ++row) batch[row].answer.set_value(answers[row]);
        } catch (...) {
            for (auto& job : batch) job.answer.set_exception(std::current_exception());
        }
        batch.clear();  // Its frames can go now.
        const std::scoped_lock lock(mutex_);
        --busy_lanes_;
    }
}

Tensor Encoder::inputs_of(const std::vector<Job>& batch) const {
    if (!pads_batches()) {
        std::vector<Tensor> views(batch.size());
        std::ranges::transform(batch, views.begin(), [](const Job& job) { return job.cut(); });
        return at::stack(views);
    }
    const auto& steps = model_->architecture().preprocessing;
    auto views = at::zeros({batch_size_, 3, steps.side_px, steps.side_px}, at::device(model_->backend().device));
    for (std::int64_t first = 0, end = 0; first < std::ssize(batch); first = end) {
        const auto& frame = batch[first].frame;
        std::vector<Crop> crops;
        std::vector<Tensor> ready;
        for (; end < std::ssize(batch) && batch[end].frame == frame; ++end) {
            if (const auto& crop = batch[end].cut.crop()) {
                crops.push_back(*crop);
            } else {
                ready.push_back(batch[end].cut());
            }
        }
        views.slice(0, first, end).copy_(frame ? frame->cut(crops, steps) : at::stack(ready));
    }
    return views;
}

Tensor Encoder::run(const std::vector<Job>& batch) {
    const auto& probe = *batch.front().probe;
    const auto pass = run_vision_tower(model_->fast_vision(), model_->architecture(), inputs_of(batch), probe.request);
    if (probe.request.features) {
        views_encoded_ += std::ssize(batch);
        return pass.features.to(feature_type()).cpu();
    }
    std::vector<Tensor> layers(pass.layers.size());
    std::ranges::transform(pass.layers, layers.begin(), [&](const Tensor& tokens) {
        return moments_of_views(tokens, probe.pooling, model_->architecture());
    });
    return at::stack(layers, 2).slice(0, 0, std::ssize(batch)).cpu();
}

}  // namespace bracket
