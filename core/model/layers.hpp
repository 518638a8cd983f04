#pragma once

#include <string>

#include "core/api/tensor.hpp"
#include "core/model/architecture.hpp"
#include "core/model/backend.hpp"

namespace bracket {

/// A convolution, padded by half its size, and what follows it.
struct Convolution {
    int stride = 1;
    bool rectify = true;
    bool wide = false;  ///< whether the result is fp32
    Tensor residual;    ///< in fp32, added before rectifying, and perhaps overwritten; or undefined
};

/// QuickGELU(u) is SiLU(1.702 u) / 1.702.
inline constexpr double quick_gelu_slope = 1.702;

/// The arithmetic of a network, on weights that are looked up by name. This class does it with LibTorch, on any
/// device and with gradients. Inputs of products are narrowed to the backend's type, and the residual stays fp32.
class Layers {
public:
    Layers(const Tensors& weights, const Backend& backend);
    Layers(const Layers&) = delete;
    Layers& operator=(const Layers&) = delete;
    virtual ~Layers() = default;

    [[nodiscard]] const Tensors& weights() const { return weights_; }
    [[nodiscard]] const Backend& backend() const { return backend_; }
    /// Undefined if there is none.
    [[nodiscard]] Tensor weight(const std::string& name) const;

    [[nodiscard]] Tensor norm(const std::string& name, const Tensor& tokens, double epsilon) const;
    /// The same, in a form that only `linear` and `add_linear` need understand. So is the output of an activation.
    [[nodiscard]] virtual Tensor narrow_norm(const std::string& name, const Tensor& tokens, double epsilon) const;
    [[nodiscard]] virtual Tensor linear(const std::string& name, const Tensor& input, Activation activation) const;
    /// residual + linear(input), in fp32. It may overwrite `residual`.
    [[nodiscard]] virtual Tensor add_linear(const std::string& name, const Tensor& input, const Tensor& residual) const;
    /// Queries are [batch, queries, width], and keys and values [batch, tokens, 2 x width]. `mask` may be undefined.
    [[nodiscard]] virtual Tensor attend(const Tensor& queries, const Tensor& keys_values, int heads,
                                        const Tensor& mask) const;

    /// On maps [batch, channels, height, width], stored with the channels last.
    [[nodiscard]] virtual Tensor convolve(const std::string& name, const Tensor& input, const Convolution& step) const;

protected:
    /// For a subclass that narrows the weights itself.
    Layers(Tensors weights, const Backend& backend, std::nullptr_t) : weights_(std::move(weights)), backend_(backend) {}

    /// Tokens [batch, tokens, width] as [batch, heads, tokens, width of a head].
    static Tensor by_head(const Tensor& tokens, int heads) { return tokens.unflatten(2, {heads, -1}).transpose(1, 2); }
    static Tensor activated(const Tensor& values, Activation activation);

private:
    Tensors weights_;
    Backend backend_;
};

}  // namespace bracket
