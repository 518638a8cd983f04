#include "core/model/packed_layers.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>

#include "core/model/head_attention.hpp"
#include "core/model/row_kernels.hpp"
#include "core/model/weights.hpp"

namespace bracket {
namespace {

using namespace onednn;

StoredTensors matrices_of(StoredTensors tower) {
    std::erase_if(
        tower, [](const auto& entry) { return !entry.first.ends_with(".weight") || entry.second.shape.size() != 2; });
    return tower;
}

/// Nearly all of a transformer is in its blocks' matrices, which are only needed packed.
Tensors read_the_rest(StoredTensors tower) {
    std::erase_if(tower, [](const auto& entry) { return PackedLayers::is_block_matrix(entry.first, entry.second); });
    return read_all(tower);
}

}  // namespace

PackedLayers::PackedLayers(const StoredTensors& tower, const Backend& backend)
    : Layers(read_the_rest(tower), backend, nullptr),
      narrow_(type_of(backend.products)),
      matrices_(matrices_of(tower), [&](Memory::dim inputs, Memory::dim outputs) {
          return dnnl::matmul::primitive_desc(engine(), {{typical_rows, inputs}, narrow_, Tag::ab},
                                              {{inputs, outputs}, narrow_, Tag::any},
                                              {{typical_rows, outputs}, narrow_, Tag::ab})
              .weights_desc();
      }) {}

Tensor PackedLayers::narrow_norm(const std::string& name, const Tensor& tokens, double epsilon) const {
    return norm_as(backend().products, name, tokens, epsilon);
}

Tensor PackedLayers::norm_as(at::ScalarType type, const std::string& name, const Tensor& tokens, double epsilon) const {
    const auto input = tokens.contiguous();
    const Memory::dims shape{input.numel() / input.size(-1), input.size(-1)};
    const auto make = [&] {
        return Kernel(dnnl::layer_normalization_forward::primitive_desc(
                          engine(), dnnl::prop_kind::forward_inference, {shape, Type::f32, Tag::ab},
                          {shape, type_of(type), Tag::ab}, static_cast<float>(epsilon),
                          dnnl::normalization_flags::use_scale | dnnl::normalization_flags::use_shift, attributes()),
                      {DNNL_ARG_SRC, DNNL_ARG_SCALE, DNNL_ARG_SHIFT, DNNL_ARG_DST});
    };
    auto output = at::empty(input.sizes(), type);
    kernel_for(make, shape[0], shape[1], type, epsilon)
        .with(DNNL_ARG_SCALE, weight(name + ".weight").data_ptr())
        .with(DNNL_ARG_SHIFT, weight(name + ".bias").data_ptr())
        .run(input.data_ptr(), output.data_ptr());
    return output;
}

Tensor PackedLayers::linear(const std::string& name, const Tensor& input, Activation activation) const {
    auto shape = input.sizes().vec();
    shape.back() = matrices_.at(name + ".weight").get_desc().get_dims()[1];
    auto output = at::empty(shape, backend().products);
    if (narrow_ == Type::f32) return multiply(name, input.contiguous(), activation, output, false);
    // oneDNN's activations are exact to fp32, at twice the cost of ours.
    output = multiply(name, input.contiguous(), Activation::none, output, false);
    activate(Reals::of(output), output.numel(), activation);
    return output;
}

Tensor PackedLayers::add_linear(const std::string& name, const Tensor& input, const Tensor& residual) const {
    return multiply(name, input.contiguous(), Activation::none, residual.contiguous(), true);
}

Tensor PackedLayers::attend(const Tensor& queries, const Tensor& keys_values, int heads, const Tensor& mask) const {
    return attend_head_by_head(queries, keys_values, heads, mask.defined() ? mask.contiguous() : mask);
}

Tensor PackedLayers::convolve(const std::string& name, const Tensor& input, const Convolution& step) const {
    const auto kernel = weight(name + ".weight");
    const auto side = (input.size(2) + step.stride - 1) / step.stride;
    const auto options = input.options()
                             .dtype(step.wide ? at::kFloat : backend().products)
                             .memory_format(at::MemoryFormat::ChannelsLast);
    auto output =
        step.residual.defined() ? step.residual : at::empty({input.size(0), kernel.size(0), side, side}, options);
    const auto make = [&] {
        dnnl::post_ops epilogue;
        if (step.residual.defined()) epilogue.append_sum();
        if (step.rectify) epilogue.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
        const auto one_view = [](const Tensor& maps) {
            return Memory::desc({1, maps.size(1), maps.size(2), maps.size(3)}, type_of(maps.scalar_type()), Tag::nhwc);
        };
        const Memory::dims padding(2, kernel.size(2) / 2);
        const dnnl::convolution_forward::primitive_desc description(
            engine(), dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct, one_view(input),
            {kernel.sizes().vec(), narrow_, Tag::any}, {{kernel.size(0)}, Type::f32, Tag::a}, one_view(output),
            {step.stride, step.stride}, padding, padding, attributes(epilogue));
        return std::pair(Kernel(description, {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS, DNNL_ARG_DST}),
                         description.weights_desc());
    };
    auto& [convolution, layout] = kernel_for(make, kernel.sizes().vec(), input.size(2), step.stride, step.rectify,
                                             step.wide, step.residual.defined(), narrow_);
    convolution.with(DNNL_ARG_WEIGHTS, packed_kernel(name, layout))
        .with(DNNL_ARG_BIAS, weight(name + ".bias").data_ptr());
    for (std::int64_t view = 0; view < input.size(0); ++view)
        convolution.run(input[view].data_ptr(), output[view].data_ptr());
    return output;
}

void* PackedLayers::packed_kernel(const std::string& name, const Memory::desc& layout) const {
    const std::scoped_lock lock(mutex_);
    auto& packed = packed_kernels_[name];
    if (!packed) {
        packed = Memory(layout, engine());
        repack(weight(name + ".weight"), packed);
    }
    return packed.get_data_handle();
}

Tensor PackedLayers::multiply(const std::string& name, const Tensor& input, Activation activation, Tensor output,
                              bool accumulate) const {
    const auto inputs = input.size(-1);
    const auto outputs = output.size(-1);
    const auto rows = input.numel() / inputs;
    if (rows == 1) {
        // oneDNN sums a lone row in another order, and a view's bits must not depend on its batch.
        return multiply(name, at::cat({input, input}), activation, at::cat({output, output}), accumulate)
            .slice(0, 0, 1);
    }
    const auto& packed = matrices_.at(name + ".weight");
    const auto bias = weight(name + ".bias");
    const auto make = [&] {
        dnnl::post_ops epilogue;
        if (accumulate) epilogue.append_sum();
        if (activation == Activation::gelu) epilogue.append_eltwise(dnnl::algorithm::eltwise_gelu_erf, 0, 0);
        if (activation == Activation::quick_gelu)
            epilogue.append_eltwise(dnnl::algorithm::eltwise_swish, static_cast<float>(quick_gelu_slope), 0);
        return Kernel(dnnl::matmul::primitive_desc(
                          engine(), {{rows, inputs}, narrow_, Tag::ab}, packed.get_desc(),
                          bias.defined() ? Memory::desc({1, outputs}, Type::f32, Tag::ab) : Memory::desc(),
                          {{rows, outputs}, type_of(output.scalar_type()), Tag::ab}, attributes(epilogue)),
                      {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS, DNNL_ARG_DST});
    };
    kernel_for(make, rows, inputs, outputs, narrow_, activation, accumulate, bias.defined())
        .with(DNNL_ARG_WEIGHTS, packed.get_data_handle())
        .with(DNNL_ARG_BIAS, bias.defined() ? bias.data_ptr() : nullptr)
        .run(input.data_ptr(), output.data_ptr());
    return output;
}

}  // namespace bracket
