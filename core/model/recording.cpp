#include "core/model/recording.hpp"

#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <mutex>

namespace bracket {
namespace {

using torch::autograd::AutogradContext;

/// For CLIP ViT-B/16, enough for the text pass of 1,000 classes and a few views.
std::atomic<std::int64_t> unused_bytes = 1'500'000'000;

bool reserve(std::int64_t bytes) {
    for (auto unused = unused_bytes.load(); unused >= bytes;) {
        if (unused_bytes.compare_exchange_weak(unused, unused - bytes)) return true;
    }
    return false;
}

thread_local double recomputing_s = 0;

/// A card has many episodes in flight and little memory, so it holds only one pass beyond the budget at a time.
std::unique_lock<std::mutex> take_turn(bool must_wait) {
    static std::mutex mutex;
    return must_wait ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
}

struct Held : torch::CustomClassHolder {
    explicit Held(std::shared_ptr<const Recording> held) : recording(std::move(held)) {}
    std::shared_ptr<const Recording> recording;
};

struct Replay : torch::autograd::Function<Replay> {
    static std::vector<Tensor> forward(AutogradContext* context, at::TensorList inputs,
                                       const c10::intrusive_ptr<Held>& held) {
        context->save_for_backward(inputs.vec());
        context->saved_data["recording"] = c10::IValue::make_capsule(held);
        return held->recording->outputs();
    }

    static std::vector<Tensor> backward(AutogradContext* context, const std::vector<Tensor>& output_gradients) {
        std::ignore = context->get_saved_variables();  // This throws if an input has been changed in place.
        auto gradients = dynamic_cast<Held&>(*context->saved_data.at("recording").toCapsule())
                             .recording->input_gradients(output_gradients);
        gradients.emplace_back();  // For the recording itself.
        return gradients;
    }
};

}  // namespace

double thread_time_without_recomputing_s() {
    timespec now{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + (1e-9 * static_cast<double>(now.tv_nsec)) - recomputing_s;
}

bool needs_gradients(const std::vector<Tensor>& inputs) {
    return at::GradMode::is_enabled() && std::ranges::any_of(inputs, &Tensor::requires_grad);
}

Recording::Recording(TensorFunction function, const std::vector<Tensor>& inputs, std::int64_t activation_bytes,
                     c10::Device device)
    : function_(std::move(function)), is_on_card_(device.is_cuda()) {
    const auto turn = take_turn(is_on_card_);
    for (const auto& input : inputs) inputs_.push_back(input.detach().requires_grad_(needs_gradients({input})));
    outputs_ = function_(inputs_);
    if (needs_gradients(outputs_) && reserve(activation_bytes)) {
        held_bytes_ = activation_bytes;
    } else {
        for (auto& output : outputs_) output = output.detach();
    }
}

Recording::~Recording() { unused_bytes += held_bytes_; }

std::vector<Tensor> Recording::outputs() const {
    auto copies = outputs_;
    for (auto& output : copies) output = output.detach().clone();
    return copies;
}

std::vector<Tensor> Recording::input_gradients(const std::vector<Tensor>& output_gradients) const {
    const at::AutoGradMode with_gradients(true);
    const bool is_held = held_bytes_ > 0;
    const auto turn = take_turn(is_on_card_ && !is_held);
    const double start_s = thread_time_without_recomputing_s();
    const auto outputs = is_held ? outputs_ : function_(inputs_);
    recomputing_s += thread_time_without_recomputing_s() - start_s;
    std::vector<Tensor> roots;
    std::vector<Tensor> root_gradients;
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        if (!outputs[index].requires_grad()) continue;
        roots.push_back(outputs[index]);
        root_gradients.push_back(output_gradients[index]);
    }
    std::vector<Tensor> gradients(inputs_.size());
    if (roots.empty()) return gradients;

    std::vector<Tensor> leaves;
    std::ranges::copy_if(inputs_, std::back_inserter(leaves), &Tensor::requires_grad);
    // Unlike backward(), this writes nothing to the graph, so threads can share it.
    const auto found = torch::autograd::grad(roots, leaves, root_gradients, /*retain_graph=*/is_held,
                                             /*create_graph=*/false, /*allow_unused=*/true);
    for (std::size_t index = 0, leaf = 0; index < inputs_.size(); ++index) {
        if (inputs_[index].requires_grad()) gradients[index] = found[leaf++];
    }
    return gradients;
}

std::vector<Tensor> replay(const std::shared_ptr<const Recording>& recording, const std::vector<Tensor>& inputs) {
    return Replay::apply(at::TensorList(inputs), c10::make_intrusive<Held>(recording));
}

}  // namespace bracket
