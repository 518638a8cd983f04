#include "core/model/layers.hpp"

#include <ATen/ops/conv2d.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/silu.h>

namespace bracket {

Layers::Layers(const Tensors& weights, const Backend& backend) : backend_(backend) {
    for (const auto& [name, weight] : weights) {
        const bool is_matrix = name.ends_with(".weight") && weight.dim() >= 2;
        // The copy comes last and waits, so the weight is ready for any of a card's streams.
        weights_[name] = weight.to(is_matrix ? backend.products : at::kFloat).to(backend.device);
    }
}

Tensor Layers::weight(const std::string& name) const {
    const auto found = weights_.find(name);
    return found == weights_.end() ? Tensor() : found->second;
}

Tensor Layers::norm(const std::string& name, const Tensor& tokens, double epsilon) const {
    return at::layer_norm(tokens, {tokens.size(-1)}, weight(name + ".weight"), weight(name + ".bias"), epsilon);
}

Tensor Layers::narrow_norm(const std::string& name, const Tensor& tokens, double epsilon) const {
    return norm(name, tokens, epsilon).to(backend_.products);
}

Tensor Layers::linear(const std::string& name, const Tensor& input, Activation activation) const {
    const auto bias = weight(name + ".bias");
    return activated(at::linear(input, weight(name + ".weight"), bias.defined() ? bias.to(backend_.products) : bias),
                     activation);
}

Tensor Layers::activated(const Tensor& values, Activation activation) {
    if (activation == Activation::gelu) return at::gelu(values);
    // In this form the backward pass needs only one tensor.
    return activation == Activation::quick_gelu ? at::silu(quick_gelu_slope * values).mul_(1 / quick_gelu_slope)
                                                : values;
}

Tensor Layers::add_linear(const std::string& name, const Tensor& input, const Tensor& residual) const {
    return residual + linear(name, input, Activation::none);
}

Tensor Layers::attend(const Tensor& queries, const Tensor& keys_values, int heads, const Tensor& mask) const {
    const auto halves = keys_values.chunk(2, 2);
    return at::scaled_dot_product_attention(by_head(queries, heads), by_head(halves[0], heads),
                                            by_head(halves[1], heads),
                                            mask.defined() ? std::optional(mask) : std::nullopt)
        .transpose(1, 2)
        .flatten(2);
}

Tensor Layers::convolve(const std::string& name, const Tensor& input, const Convolution& step) const {
    const auto kernel = weight(name + ".weight");
    auto output =
        at::conv2d(input, kernel, weight(name + ".bias").to(backend_.products), step.stride, kernel.size(2) / 2);
    if (step.wide) output = output.to(at::kFloat);
    if (step.residual.defined()) output = output + step.residual;
    return step.rectify ? output.relu() : output;
}

}  // namespace bracket
