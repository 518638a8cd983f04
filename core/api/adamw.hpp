#pragma once

#include <memory>
#include <vector>

#include "core/api/tensor.hpp"

namespace bracket {

/// LibTorch's AdamW with its default betas, epsilon and weight decay, behind a header that compiles quickly.
class BRACKET_API AdamW {
public:
    /// The tensors must require gradients. They are changed in place.
    AdamW(const std::vector<Tensor>& parameters, double learning_rate);

    /// Takes the gradient of a scalar, and one step against it.
    void minimise(const Tensor& loss);

private:
    struct Optimiser;
    std::shared_ptr<Optimiser> optimiser_;
};

}  // namespace bracket
