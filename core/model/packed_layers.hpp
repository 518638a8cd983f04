#pragma once

#include <mutex>

#include "core/model/layers.hpp"
#include "core/model/onednn.hpp"

namespace bracket {

/// oneDNN's layers in fp32 or bf16, on weights that are packed once. They give no gradients.
class PackedLayers : public Layers {
public:
    PackedLayers(const StoredTensors& tower, const Backend& backend);

    [[nodiscard]] Tensor narrow_norm(const std::string& name, const Tensor& tokens, double epsilon) const override;
    [[nodiscard]] Tensor linear(const std::string& name, const Tensor& input, Activation activation) const override;
    [[nodiscard]] Tensor add_linear(const std::string& name, const Tensor& input,
                                    const Tensor& residual) const override;
    [[nodiscard]] Tensor attend(const Tensor& queries, const Tensor& keys_values, int heads,
                                const Tensor& mask) const override;
    /// One view at a time, so that its maps stay in the core's cache and its bits cannot depend on the batch.
    [[nodiscard]] Tensor convolve(const std::string& name, const Tensor& input, const Convolution& step) const override;

    /// Whether this is the matrix of a linear layer in a transformer block.
    static bool is_block_matrix(const std::string& name, const StoredTensor& weight) {
        return name.find(".blocks.") != std::string::npos && weight.shape.size() == 2;
    }

protected:
    [[nodiscard]] Tensor norm_as(at::ScalarType type, const std::string& name, const Tensor& tokens,
                                 double epsilon) const;

private:
    /// A convolution's layout depends on the size of its maps, so it is packed on first use.
    void* packed_kernel(const std::string& name, const onednn::Memory::desc& layout) const;
    [[nodiscard]] Tensor multiply(const std::string& name, const Tensor& input, Activation activation, Tensor output,
                                  bool accumulate) const;

    onednn::Type narrow_;
    onednn::PackedMatrices matrices_;
    mutable std::mutex mutex_;
    mutable std::map<std::string, onednn::Memory> packed_kernels_;
};

}  // namespace bracket
