#include "core/model/inference_layers.hpp"

#include <ATen/ops/silu.h>

#include "core/model/int8_layers.hpp"
#include "core/model/packed_layers.hpp"
#include "core/model/weights.hpp"

namespace bracket {
namespace {

/// A card spends as long on passes over memory as on products. With QuickGELU's constants folded into the layers on
/// either side, it takes one pass and not three.
class QuickGeluLayers final : public Layers {
public:
    QuickGeluLayers(const Tensors& weights, const Backend& backend) : Layers(folded(weights), backend) {}

    [[nodiscard]] Tensor linear(const std::string& name, const Tensor& input, Activation activation) const override {
        auto output = Layers::linear(name, input, Activation::none);
        return activation == Activation::none ? output : at::silu_(output);
    }

private:
    static Tensors folded(Tensors weights) {
        for (auto& [name, weight] : weights) {
            if (name.find(".mlp_in.") != std::string::npos) weight = weight * quick_gelu_slope;
            if (name.ends_with(".mlp_out.weight")) weight = weight / quick_gelu_slope;
        }
        return weights;
    }
};

}  // namespace

std::unique_ptr<Layers> inference_layers(const StoredTensors& weights, const Tower& tower, const Backend& backend) {
    if (backend.int8) return int8_layers(weights, backend);
    // oneDNN has no fp16 products on most CPUs. There, fp16 runs CUDA's tensor code, which is how it is tested.
    if (backend.device.is_cpu() && backend.products != at::kHalf)
        return std::make_unique<PackedLayers>(weights, backend);
    if (tower.activation == Activation::quick_gelu)
        return std::make_unique<QuickGeluLayers>(read_all(weights), backend);
    return std::make_unique<Layers>(read_all(weights), backend);
}

}  // namespace bracket
