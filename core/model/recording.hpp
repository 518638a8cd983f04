#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/api/tensor.hpp"

namespace bracket {

using TensorFunction = std::function<std::vector<Tensor>(const std::vector<Tensor>&)>;

/// Whether gradients are being recorded for any of these.
bool needs_gradients(const std::vector<Tensor>& inputs);

/// This thread's processor time, without what it spent on calling a function again. Whether it had to depends on what
/// else was running.
double thread_time_without_recomputing_s();

/// One call of a function, from which any thread may take gradients, any number of times.
///
/// All recordings share one budget for their activations, or else each episode in flight would hold gigabytes. One that
/// does not fit calls the function again for each gradient, which gives the same bits. So cut a large pass into pieces.
class Recording {
public:
    /// `activation_bytes` is an estimate. All that the function captures must outlive the recording.
    Recording(TensorFunction function, const std::vector<Tensor>& inputs, std::int64_t activation_bytes,
              c10::Device device);
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;
    ~Recording();

    /// Copies, without gradients.
    [[nodiscard]] std::vector<Tensor> outputs() const;
    /// Undefined for an input that needs or has none.
    [[nodiscard]] std::vector<Tensor> input_gradients(const std::vector<Tensor>& output_gradients) const;

private:
    TensorFunction function_;
    bool is_on_card_;
    std::vector<Tensor> inputs_;
    std::vector<Tensor> outputs_;
    std::int64_t held_bytes_ = 0;
};

/// The recording's outputs, with gradients for `inputs`, which must equal those that it was made with.
std::vector<Tensor> replay(const std::shared_ptr<const Recording>& recording, const std::vector<Tensor>& inputs);

}  // namespace bracket
