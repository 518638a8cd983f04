#include "core/model/int8_layers.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/model/packed_layers.hpp"
#include "core/model/row_kernels.hpp"

namespace bracket {
namespace {

using namespace onednn;

constexpr int token_levels = 127;

/// Without VNNI, two products are summed in 16 bits: 2 x 255 x 64 fits, and no more.
int weight_levels() { return cpu_has_vnni() ? 127 : 64; }

/// A quantised token is its bytes and then its step, padded to keep the next one aligned. So tokens slice as usual.
constexpr int step_bytes = 64;

Tensor empty_like_but(const Tensor& tokens, std::int64_t width, at::ScalarType type) {
    auto shape = tokens.sizes().vec();
    shape.back() = width;
    return at::empty(shape, type);
}

void quantise_token(Reals values, std::int64_t width, std::uint8_t* token) {
    const float step = quantise_row(values, width, token_levels, token);
    std::memcpy(token + width, &step, sizeof step);
}

Tensor quantised(const Tensor& tokens) {
    auto dense = tokens.contiguous();
    if (dense.scalar_type() == at::kByte) return dense;
    const auto width = dense.size(-1);
    auto result = empty_like_but(dense, width + step_bytes, at::kByte);
    auto* token = result.data_ptr<std::uint8_t>();
    for (std::int64_t first = 0; first < dense.numel(); first += width, token += width + step_bytes)
        quantise_token(Reals::of(dense, first), width, token);
    return result;
}

/// Quantised tokens times integer weights, plus an offset for each output. Without `weights`, oneDNN picks a layout.
dnnl::primitive_desc as_matmul(Memory::dim rows, Memory::dim inputs, Memory::dim outputs, Type sums,
                               const Memory::desc& weights = {}) {
    return dnnl::matmul::primitive_desc(
        engine(), {{rows, inputs}, Type::u8, {inputs + step_bytes, 1}},
        weights.is_zero() ? Memory::desc({inputs, outputs}, Type::s8, Tag::any) : weights,
        {{1, outputs}, Type::f32, Tag::ab}, {{rows, outputs}, sums, Tag::ab}, attributes());
}

/// The same as a 1 x 1 convolution. Its rows must be dense, so it takes each token's step too, with weights of 0.
dnnl::primitive_desc as_convolution(Memory::dim rows, Memory::dim inputs, Memory::dim outputs, Type sums,
                                    const Memory::desc& weights) {
    return dnnl::convolution_forward::primitive_desc(
        engine(), dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct,
        {{1, inputs + step_bytes, 1, rows}, Type::u8, Tag::nhwc},
        weights.is_zero() ? Memory::desc({outputs, inputs + step_bytes, 1, 1}, Type::s8, Tag::any) : weights,
        {{outputs}, Type::f32, Tag::a}, {{1, outputs, 1, rows}, sums, Tag::nhwc}, {1, 1}, {0, 0}, {0, 0}, attributes());
}

/// With plain AVX2, oneDNN has vector code for integer convolutions, but may have none for integer products.
bool convolves() {
    static const bool answer =
        !std::string_view(as_matmul(typical_rows, 768, 768, Type::f32).impl_info_str()).starts_with("brg");
    return answer;
}

dnnl::primitive_desc integer_product(Memory::dim rows, Memory::dim inputs, Memory::dim outputs, Type sums,
                                     const Memory::desc& weights = {}) {
    return (convolves() ? as_convolution : as_matmul)(rows, inputs, outputs, sums, weights);
}

/// All of a linear layer but its integers.
struct Scales {
    std::vector<float> offsets;  // They cancel what `quantised_zero` adds to each sum.
    std::vector<float> steps;
    std::vector<float> biases;
};

Tensor quantise_matrix(const Tensor& matrix, Scales& scales) {
    const auto inputs = matrix.size(1);
    const int levels = weight_levels();
    auto integers = at::zeros({matrix.size(0), convolves() ? inputs + step_bytes : inputs}, at::kChar);
    std::vector<std::uint8_t> bytes(inputs);
    for (std::int64_t output = 0; output < matrix.size(0); ++output) {
        scales.steps.push_back(quantise_row(Reals::of(matrix, output * inputs), inputs, levels, bytes.data()));
        auto* row = integers.data_ptr<std::int8_t>() + (output * integers.size(1));
        std::ranges::transform(bytes, row, [](int byte) { return static_cast<std::int8_t>(byte - quantised_zero); });
        scales.offsets.push_back(-quantised_zero * static_cast<float>(std::accumulate(row, row + inputs, 0)));
    }
    return integers;
}

StoredTensors without_block_matrices(StoredTensors tower) {
    std::erase_if(tower, [](const auto& entry) { return PackedLayers::is_block_matrix(entry.first, entry.second); });
    return tower;
}

class Int8Layers final : public PackedLayers {
public:
    Int8Layers(const StoredTensors& tower, const Backend& backend)
        : PackedLayers(without_block_matrices(tower), backend),
          integers_(quantising(tower), [&](Memory::dim inputs, Memory::dim outputs) {
              return integer_product(typical_rows, inputs, outputs, type_of(backend.products)).weights_desc(0);
          }) {}

    [[nodiscard]] Tensor narrow_norm(const std::string& name, const Tensor& tokens, double epsilon) const override {
        return quantised(norm_as(at::kFloat, name, tokens, epsilon));
    }

    [[nodiscard]] Tensor linear(const std::string& name, const Tensor& input, Activation activation) const override {
        const auto width = std::ssize(scales_.at(name).steps);
        if (activation == Activation::none)
            return multiply_into(name, input, empty_like_but(input, width, backend().products), false);
        // The next layer is a product too, so each token is quantised while it is in the cache.
        auto output = empty_like_but(input, width + step_bytes, at::kByte);
        const auto token = at::empty({width}, at::kFloat);
        multiply(name, input, activation, [&](std::int64_t row, const auto& dequantise) {
            dequantise(false, Reals::of(token));
            quantise_token(Reals::of(token), width, output.data_ptr<std::uint8_t>() + (row * output.size(-1)));
        });
        return output;
    }

    [[nodiscard]] Tensor add_linear(const std::string& name, const Tensor& input,
                                    const Tensor& residual) const override {
        if (!scales_.contains(name)) return PackedLayers::add_linear(name, input, residual);
        return multiply_into(name, input, residual.contiguous(), true);
    }

private:
    /// The blocks' matrices by their layers' names. Reading one gives its integers, and fills in its scales.
    StoredTensors quantising(const StoredTensors& tower) {
        StoredTensors matrices;
        for (const auto& [name, matrix] : tower) {
            if (!is_block_matrix(name, matrix)) continue;
            const auto layer = name.substr(0, name.rfind('.'));
            auto& scales = scales_[layer];
            scales.biases.resize(matrix.shape[0]);
            if (const auto bias = weight(layer + ".bias"); bias.defined())
                std::copy_n(bias.const_data_ptr<float>(), bias.numel(), scales.biases.begin());
            matrices[layer] = {matrix.shape, [&scales, read = matrix.read] { return quantise_matrix(read(), scales); }};
        }
        return matrices;
    }

    /// Calls `take(row, dequantise)` for each token, where `dequantise(accumulate, outputs)` gives its outputs.
    template <typename Take>
    void multiply(const std::string& name, const Tensor& input, Activation activation, Take take) const {
        const auto tokens = quantised(input);
        const auto& matrix = integers_.at(name);
        const auto& own = scales_.at(name);
        const Epilogue epilogue{own.steps.data(), own.biases.data(), activation};
        const auto stride = tokens.size(-1);
        const auto inputs = stride - step_bytes;
        const auto outputs = std::ssize(own.steps);
        const auto rows = tokens.numel() / stride;
        // The sums are written in the backend's type, since reading them back is most of what they cost.
        const auto type = type_of(backend().products);
        const auto make = [&] {
            return Kernel(integer_product(rows, inputs, outputs, type, matrix.get_desc()),
                          {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS, DNNL_ARG_DST});
        };
        const auto sums = at::empty({rows, outputs}, backend().products);
        kernel_for(make, rows, inputs, outputs, type)
            .with(DNNL_ARG_WEIGHTS, matrix.get_data_handle())
            .with(DNNL_ARG_BIAS, own.offsets.data())
            .run(tokens.data_ptr(), sums.data_ptr());
        for (std::int64_t row = 0; row < rows; ++row) {
            float step = 0;
            std::memcpy(&step, tokens.const_data_ptr<std::uint8_t>() + (row * stride) + inputs, sizeof step);
            take(row, [&](bool accumulate, Reals into) {
                dequantise_row(Reals::of(sums, row * outputs), outputs, step, epilogue, accumulate, into);
            });
        }
    }

    [[nodiscard]] Tensor multiply_into(const std::string& name, const Tensor& input, Tensor output,
                                       bool accumulate) const {
        multiply(name, input, Activation::none, [&](std::int64_t row, const auto& dequantise) {
            dequantise(accumulate, Reals::of(output, row * output.size(-1)));
        });
        return output;
    }

    std::map<std::string, Scales> scales_;  // Before the integers, whose packing fills it in.
    PackedMatrices integers_;
};

}  // namespace

std::unique_ptr<Layers> int8_layers(const StoredTensors& tower, const Backend& backend) {
    return std::make_unique<Int8Layers>(tower, backend);
}

}  // namespace bracket
