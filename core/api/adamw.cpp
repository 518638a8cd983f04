#include "core/api/adamw.hpp"

#include <torch/optim/adamw.h>

namespace bracket {

struct AdamW::Optimiser : torch::optim::AdamW {
    using torch::optim::AdamW::AdamW;
};

AdamW::AdamW(const std::vector<Tensor>& parameters, double learning_rate)
    : optimiser_(std::make_shared<Optimiser>(parameters, torch::optim::AdamWOptions(learning_rate))) {}

void AdamW::minimise(const Tensor& loss) {
    optimiser_->zero_grad();
    loss.backward();
    optimiser_->step();
}

}  // namespace bracket
