#include "core/model/recompute.hpp"

#include <ATen/ops/zeros.h>
#include <torch/csrc/autograd/custom_function.h>

namespace bracket {
namespace {

using torch::autograd::AutogradContext;

struct Held : torch::CustomClassHolder {
    explicit Held(TensorFunction held) : function(std::move(held)) {}
    TensorFunction function;
};

struct Recompute : torch::autograd::Function<Recompute> {
    static std::vector<Tensor> forward(AutogradContext* context, at::TensorList inputs,
                                       const c10::intrusive_ptr<Held>& held) {
        context->save_for_backward(inputs.vec());
        context->saved_data["function"] = c10::IValue::make_capsule(held);
        return held->function(inputs.vec());
    }

    static std::vector<Tensor> backward(AutogradContext* context, const std::vector<Tensor>& output_gradients) {
        const at::AutoGradMode with_gradients(true);
        auto inputs = context->get_saved_variables();
        for (auto& input : inputs) input = input.detach().requires_grad_(input.requires_grad());
        const auto outputs = dynamic_cast<Held&>(*context->saved_data.at("function").toCapsule()).function(inputs);

        auto total = at::zeros({});
        for (std::size_t index = 0; index < outputs.size(); ++index)
            total = total + (outputs[index] * output_gradients[index]).sum();
        if (total.requires_grad()) total.backward();
        std::vector<Tensor> gradients(inputs.size() + 1);  // The last stands for the function.
        std::ranges::transform(inputs, gradients.begin(), [](const Tensor& input) { return input.grad(); });
        return gradients;
    }
};

}  // namespace

std::vector<Tensor> recomputed(TensorFunction function, const std::vector<Tensor>& inputs) {
    return Recompute::apply(at::TensorList(inputs), c10::make_intrusive<Held>(std::move(function)));
}

}  // namespace bracket
