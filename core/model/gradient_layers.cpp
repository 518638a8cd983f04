#include "core/model/gradient_layers.hpp"

#include <ATen/ops/empty.h>
#include <torch/csrc/autograd/custom_function.h>

#include <cmath>
#include <limits>

#include "core/model/onednn.hpp"

namespace bracket {
namespace {

using namespace onednn;
using torch::autograd::AutogradContext;

/// oneDNN takes matrices whose rows or columns are dense, and do not overlap.
Tensor readable(const Tensor& matrices) {
    const auto has_dense = [&](int inner, int outer) {
        return matrices.stride(inner) == 1 && matrices.stride(outer) >= matrices.size(inner);
    };
    if (matrices.size(-1) > 1 && matrices.size(-2) > 1 && (has_dense(-1, -2) || has_dense(-2, -1))) return matrices;
    return at::empty(matrices.sizes(), at::kFloat).copy_(matrices);
}

void multiply_into(const Tensor& left, const Tensor& right, const Tensor& result) {
    if (left.dim() > 2) {
        for (std::int64_t index = 0; index < left.size(0); ++index)
            multiply_into(left[index], right[index], result[index]);
        return;
    }
    const auto layout = [](const Tensor& matrix) {
        return Memory::desc(matrix.sizes().vec(), Type::f32, matrix.strides().vec());
    };
    kernel_for([&] { return product_kernel(layout(left), layout(right), layout(result)); }, left.size(0), left.size(1),
               right.size(1), left.stride(0), left.stride(1), right.stride(0), right.stride(1))
        .with(DNNL_ARG_WEIGHTS, right.data_ptr())
        .run(left.data_ptr(), result.data_ptr());
}

/// Of two matrices, or two equally large batches of them.
Tensor product_of(const Tensor& left, const Tensor& right) {
    auto shape = left.sizes().vec();
    shape.back() = right.size(-1);
    auto result = at::empty(shape, at::kFloat);
    multiply_into(readable(left), readable(right), result);
    return result;
}

struct Product : torch::autograd::Function<Product> {
    static Tensor forward(AutogradContext* context, const Tensor& left, const Tensor& right) {
        // Each is only needed for the other's gradient, so a frozen layer holds on to no activations.
        context->save_for_backward({right.requires_grad() ? left : Tensor(), left.requires_grad() ? right : Tensor()});
        return product_of(left, right);
    }

    static std::vector<Tensor> backward(AutogradContext* context, const std::vector<Tensor>& gradients) {
        const auto saved = context->get_saved_variables();
        return {saved[1].defined() ? product_of(gradients[0], saved[1].mT()) : Tensor(),
                saved[0].defined() ? product_of(saved[0].mT(), gradients[0]) : Tensor()};
    }
};

/// LibTorch's layers with oneDNN's products. Its own are MKL's, which reach a third of the limit on AMD's CPUs.
class CpuGradientLayers final : public Layers {
public:
    explicit CpuGradientLayers(const Tensors& weights) : Layers(weights, {}) {}

    [[nodiscard]] Tensor linear(const std::string& name, const Tensor& input, Activation activation) const override {
        auto output = Product::apply(input.flatten(0, -2), weight(name + ".weight").t());
        if (const auto bias = weight(name + ".bias"); bias.defined()) output += bias;
        return activated(output, activation).unflatten(0, input.sizes().slice(0, input.dim() - 1));
    }

    [[nodiscard]] Tensor attend(const Tensor& queries, const Tensor& keys_values, int heads,
                                const Tensor& mask) const override {
        const auto halves = keys_values.chunk(2, 2);
        const auto own = by_head(queries, heads);
        auto scores = Product::apply(own * (1 / std::sqrt(own.size(3))), by_head(halves[0], heads).mT());
        // Adding a mask costs the backward pass nothing.
        if (mask.defined())
            scores += scores.new_full(mask.sizes(), -std::numeric_limits<float>::infinity()).masked_fill_(mask, 0);
        return Product::apply(scores.softmax(-1), by_head(halves[1], heads)).transpose(1, 2).flatten(2);
    }
};

}  // namespace

std::unique_ptr<Layers> gradient_layers(const Tensors& weights, c10::Device device) {
    if (device.is_cpu()) return std::make_unique<CpuGradientLayers>(weights);
    return std::make_unique<Layers>(weights, Backend{.device = device});
}

}  // namespace bracket
