#include "core/encode/encoder.hpp"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>
#include <malloc.h>

#include <algorithm>

#include "core/store/parallel.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

constexpr int cuda_batch = 64;
constexpr int most_cuda_lanes = 8;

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
      lane_count_(pads_batches() ? std::min(thread_count(), most_cuda_lanes) : thread_count()),
      batch_size_(pads_batches() ? cuda_batch : cpu_batch(model)) {
    keep_freed_memory();
    for (int lane = 0; lane < lane_count_; ++lane)
        lanes_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
}

std::vector<std::future<Tensor>> Encoder::submit(const std::shared_ptr<const Probe>& probe, std::vector<Cut> views) {
    std::vector<std::future<Tensor>> answers;
    answers.reserve(views.size());
    const std::scoped_lock lock(mutex_);
    for (auto& cut : views)
        answers.push_back(queue_.emplace_back(Job{.probe = probe, .cut = std::move(cut)}).answer.get_future());
    wake_.notify_all();
    return answers;
}

std::vector<Encoder::Job> Encoder::take_batch(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (!wake_.wait(lock, stop, [&] { return !queue_.empty(); }) || stop.stop_requested()) return {};
    // Cores share out a short queue. A card takes a padded batch in the same time however few views it holds.
    const auto fair_share = pads_batches() ? std::ssize(queue_) : (std::ssize(queue_) + lane_count_ - 1) / lane_count_;
    const auto key = queue_.front().probe->key;
    std::vector<Job> batch;
    while (std::ssize(batch) < std::min<std::ptrdiff_t>(fair_share, batch_size_) && queue_.front().probe->key == key) {
        batch.push_back(std::move(queue_.front()));
        queue_.pop_front();
    }
    return batch;
}

void Encoder::serve(const std::stop_token& stop) {
    compute_on_this_thread_only();
    const c10::NoGradGuard no_gradients;
    for (auto batch = take_batch(stop); !batch.empty(); batch = take_batch(stop)) {
        Tensor answers;
        try {
            answers = run(batch);
        } catch (...) {
            for (auto& job : batch) job.answer.set_exception(std::current_exception());
            continue;
        }
        for (std::int64_t row = 0; row < std::ssize(batch); ++row) batch[row].answer.set_value(answers[row]);
    }
}

Tensor Encoder::run(const std::vector<Job>& batch) {
    std::vector<Tensor> views(batch.size());
    std::ranges::transform(batch, views.begin(), [](const Job& job) { return job.cut(); });
    if (pads_batches()) views.resize(batch_size_, Tensor(views.front()));

    const auto& probe = *batch.front().probe;
    const auto pass = run_vision_tower(model_->fast_vision(), model_->architecture(), at::stack(views), probe.request);
    if (probe.request.features) {
        views_encoded_ += std::ssize(batch);
        return pass.features.to(feature_type()).cpu();
    }
    std::vector<Tensor> layers(pass.layers.size());
    std::ranges::transform(pass.layers, layers.begin(), [&](const Tensor& tokens) {
        return moments_of_views(tokens, probe.pooling, model_->architecture());
    });
    return at::stack(layers, 2).cpu();
}

}  // namespace bracket
