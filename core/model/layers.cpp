#include "core/model/layers.hpp"

#include <ATen/ops/conv2d.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/scaled_dot_product_attention.h>

namespace bracket {

Layers::Layers(const Tensors& weights, const Backend& backend) : backend_(backend) {
    for (const auto& [name, weight] : weights) {
        weights_[name] = weight.to(backend.device, is_matrix(name, weight) ? backend.products : at::kFloat);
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
    auto output = at::linear(input, weight(name + ".weight"), bias.defined() ? bias.to(backend_.products) : bias);
    if (activation == Activation::gelu) return at::gelu(output);
    return activation == Activation::quick_gelu ? output * (1.702 * output).sigmoid() : output;
}

Tensor Layers::add_linear(const std::string& name, const Tensor& input, const Tensor& residual) const {
    return residual + linear(name, input, Activation::none);
}

Tensor Layers::attend(const Tensor& queries, const Tensor& keys_values, int heads, const Tensor& mask) const {
    const auto by_head = [&](const Tensor& tokens) { return tokens.unflatten(2, {heads, -1}).transpose(1, 2); };
    const auto halves = keys_values.chunk(2, 2);
    return at::scaled_dot_product_attention(by_head(queries), by_head(halves[0]), by_head(halves[1]),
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
