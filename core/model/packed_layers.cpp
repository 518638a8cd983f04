#include "core/model/packed_layers.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <oneapi/dnnl/dnnl.hpp>

#include <cmath>
#include <mutex>
#include <tuple>

#include "core/store/parallel.hpp"

namespace bracket {
namespace {

using Memory = dnnl::memory;
using Type = Memory::data_type;
using Tag = Memory::format_tag;

const dnnl::engine& engine() {
    static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
    return cpu;
}

const dnnl::stream& stream() {
    thread_local const dnnl::stream own(engine());
    return own;
}

Type type_of(at::ScalarType type) { return type == at::kFloat ? Type::f32 : Type::bf16; }

/// A primitive with its scratch space and arguments, which belongs to one thread.
class Kernel {
public:
    template <typename Description>
    explicit Kernel(const Description& description, std::initializer_list<int> arguments) : primitive_(description) {
        for (const int argument : arguments) {
            arguments_[argument] =
                Memory(description.query_md(dnnl::query::exec_arg_md, argument), engine(), DNNL_MEMORY_NONE);
        }
        arguments_[DNNL_ARG_SCRATCHPAD] = Memory(description.scratchpad_desc(), engine());
    }

    Kernel& with(int argument, void* data) {
        arguments_.at(argument).set_data_handle(data);
        return *this;
    }

    void run(void* source, void* destination) {
        with(DNNL_ARG_SRC, source).with(DNNL_ARG_DST, destination);
        primitive_.execute(stream(), arguments_);
    }

private:
    dnnl::primitive primitive_;
    std::unordered_map<int, Memory> arguments_;
};

/// This thread's kernel for a shape. Each call site has its own table, since each lambda is its own type.
template <typename Make, typename... Shape>
auto& kernel_for(Make make, const Shape&... shape) {
    thread_local std::map<std::tuple<Shape...>, decltype(make())> kernels;
    const std::tuple<Shape...> key(shape...);
    const auto found = kernels.find(key);
    return found != kernels.end() ? found->second : kernels.emplace(key, make()).first->second;
}

dnnl::primitive_attr attributes(const dnnl::post_ops& epilogue = {}) {
    dnnl::primitive_attr result;
    result.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    result.set_post_ops(epilogue);
    return result;
}

/// One head of one view at a time, so that its scores never leave the core's cache.
class HeadAttention {
public:
    HeadAttention(Memory::dim queries, Memory::dim tokens, Memory::dim width, Memory::dim head_width,
                  at::ScalarType narrow)
        : HeadAttention({{queries, head_width}, type_of(narrow), {width, 1}},
                        {{head_width, tokens}, type_of(narrow), {1, 2 * width}},
                        {{tokens, head_width}, type_of(narrow), {2 * width, 1}},
                        {{queries, tokens}, Type::f32, Tag::ab}, {{queries, tokens}, type_of(narrow), Tag::ab}) {}

    void run(void* queries, void* keys, void* values, void* output) {
        score_.with(DNNL_ARG_WEIGHTS, keys).run(queries, scores_.get_data_handle());
        softmax_.run(scores_.get_data_handle(), weights_.get_data_handle());
        mix_.with(DNNL_ARG_WEIGHTS, values).run(weights_.get_data_handle(), output);
    }

private:
    HeadAttention(const Memory::desc& queries, const Memory::desc& keys, const Memory::desc& values,
                  const Memory::desc& scores, const Memory::desc& weights)
        : scores_(scores, engine()),
          weights_(weights, engine()),
          score_(dnnl::matmul::primitive_desc(engine(), queries, keys, scores,
                                              scaled_by(1 / std::sqrt(keys.get_dims()[0]))),
                 {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST}),
          softmax_(dnnl::softmax_forward::primitive_desc(engine(), dnnl::prop_kind::forward_inference,
                                                         dnnl::algorithm::softmax_accurate, scores, weights, 1,
                                                         attributes()),
                   {DNNL_ARG_SRC, DNNL_ARG_DST}),
          mix_(dnnl::matmul::primitive_desc(engine(), weights, values, queries, attributes()),
               {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST}) {}

    static dnnl::primitive_attr scaled_by(double factor) {
        dnnl::post_ops epilogue;
        epilogue.append_eltwise(dnnl::algorithm::eltwise_linear, static_cast<float>(factor), 0);
        return attributes(epilogue);
    }

    Memory scores_;
    Memory weights_;
    Kernel score_;
    Kernel softmax_;
    Kernel mix_;
};

class PackedLayers final : public Layers {
public:
    PackedLayers(const Tensors& tower_weights, const Backend& backend)
        : Layers(tower_weights, backend, nullptr), narrow_(type_of(backend.products)) {
        std::vector<std::pair<Tensor, Memory*>> jobs;
        for (const auto& [name, weight] : tower_weights) {
            if (is_matrix(name, weight) && weight.dim() == 2) jobs.emplace_back(weight, &packed_[name]);
        }
        parallel_for(jobs.size(), thread_count(), [&](std::size_t job) {
            compute_on_this_thread_only();
            *jobs[job].second = pack(jobs[job].first);
        });
    }

    [[nodiscard]] Tensor narrow_norm(const std::string& name, const Tensor& tokens, double epsilon) const override {
        const auto input = tokens.contiguous();
        const Memory::dims shape{input.numel() / input.size(-1), input.size(-1)};
        const auto make = [&] {
            return Kernel(
                dnnl::layer_normalization_forward::primitive_desc(
                    engine(), dnnl::prop_kind::forward_inference, {shape, Type::f32, Tag::ab},
                    {shape, narrow_, Tag::ab}, static_cast<float>(epsilon),
                    dnnl::normalization_flags::use_scale | dnnl::normalization_flags::use_shift, attributes()),
                {DNNL_ARG_SRC, DNNL_ARG_SCALE, DNNL_ARG_SHIFT, DNNL_ARG_DST});
        };
        auto output = at::empty(input.sizes(), backend().products);
        kernel_for(make, shape[0], shape[1], narrow_, epsilon)
            .with(DNNL_ARG_SCALE, weight(name + ".weight").data_ptr())
            .with(DNNL_ARG_SHIFT, weight(name + ".bias").data_ptr())
            .run(input.data_ptr(), output.data_ptr());
        return output;
    }

    [[nodiscard]] Tensor linear(const std::string& name, const Tensor& input, Activation activation) const override {
        auto shape = input.sizes().vec();
        shape.back() = weight(name + ".weight").size(0);
        return multiply(name, input.contiguous(), activation, at::empty(shape, backend().products), false);
    }

    [[nodiscard]] Tensor add_linear(const std::string& name, const Tensor& input,
                                    const Tensor& residual) const override {
        return multiply(name, input.contiguous(), Activation::none, residual.contiguous(), true);
    }

    [[nodiscard]] Tensor attend(const Tensor& queries, const Tensor& keys_values, int heads,
                                const Tensor& mask) const override {
        if (mask.defined()) return Layers::attend(queries, keys_values, heads, mask);
        const auto width = queries.size(2);
        const auto head_width = width / heads;
        const auto make = [&] {
            return HeadAttention(queries.size(1), keys_values.size(1), width, head_width, backend().products);
        };
        auto& attention = kernel_for(make, queries.size(1), keys_values.size(1), width, head_width, narrow_);
        auto output = at::empty(queries.sizes(), backend().products);
        for (std::int64_t view = 0; view < queries.size(0); ++view) {
            const auto at_column = [&](const Tensor& tensor, std::int64_t column) {
                return static_cast<char*>(tensor.data_ptr()) +
                       (((view * tensor.stride(0)) + column) * tensor.element_size());
            };
            for (std::int64_t column = 0; column < width; column += head_width) {
                attention.run(at_column(queries, column), at_column(keys_values, column),
                              at_column(keys_values, width + column), at_column(output, column));
            }
        }
        return output;
    }

    /// One view at a time, so that its maps stay in the core's cache and its bits cannot depend on the batch.
    [[nodiscard]] Tensor convolve(const std::string& name, const Tensor& input,
                                  const Convolution& step) const override {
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
                return Memory::desc({1, maps.size(1), maps.size(2), maps.size(3)}, type_of(maps.scalar_type()),
                                    Tag::nhwc);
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

private:
    static Memory repacked(const Memory::desc& plain_layout, const Tensor& values, const Memory::desc& layout) {
        Memory plain(plain_layout, engine(), values.data_ptr());
        Memory packed(layout, engine());
        dnnl::reorder(plain, packed).execute(stream(), plain, packed);
        return packed;
    }

    /// A convolution's layout depends on the size of its maps, so it is packed on first use.
    void* packed_kernel(const std::string& name, const Memory::desc& layout) const {
        const std::scoped_lock lock(mutex_);
        auto& packed = packed_kernels_[name];
        if (!packed) packed = repacked({layout.get_dims(), Type::f32, Tag::oihw}, weight(name + ".weight"), layout);
        return packed.get_data_handle();
    }

    [[nodiscard]] Memory pack(const Tensor& matrix) const {
        constexpr Memory::dim typical_rows = 512;
        const Memory::dims shape{matrix.size(1), matrix.size(0)};
        const dnnl::matmul::primitive_desc typical(engine(), {{typical_rows, shape[0]}, narrow_, Tag::ab},
                                                   {shape, narrow_, Tag::any},
                                                   {{typical_rows, shape[1]}, narrow_, Tag::ab});
        return repacked({shape, Type::f32, Tag::ba}, matrix, typical.weights_desc());
    }

    [[nodiscard]] Tensor multiply(const std::string& name, const Tensor& input, Activation activation, Tensor output,
                                  bool accumulate) const {
        const auto inputs = input.size(-1);
        const auto outputs = output.size(-1);
        const auto rows = input.numel() / inputs;
        if (rows == 1) {
            // oneDNN sums a lone row in another order, and a view's bits must not depend on its batch.
            return multiply(name, at::cat({input, input}), activation, at::cat({output, output}), accumulate)
                .slice(0, 0, 1);
        }
        const auto& packed = packed_.at(name + ".weight");
        const auto bias = weight(name + ".bias");
        const auto make = [&] {
            dnnl::post_ops epilogue;
            if (accumulate) epilogue.append_sum();
            if (activation == Activation::gelu) epilogue.append_eltwise(dnnl::algorithm::eltwise_gelu_erf, 0, 0);
            if (activation == Activation::quick_gelu)
                epilogue.append_eltwise(dnnl::algorithm::eltwise_swish, 1.702F, 0);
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

    Type narrow_;
    std::map<std::string, Memory> packed_;
    mutable std::mutex mutex_;
    mutable std::map<std::string, Memory> packed_kernels_;
};

}  // namespace

std::unique_ptr<Layers> inference_layers(const Tensors& weights, const std::string& tower, const Backend& backend) {
    auto tower_weights = weights;
    std::erase_if(tower_weights, [&](const auto& entry) { return !entry.first.starts_with(tower); });
    // oneDNN has no fp16 products on most CPUs. There, fp16 runs CUDA's tensor code, which is how it is tested.
    if (backend.device.is_cuda() || backend.products == at::kHalf)
        return std::make_unique<Layers>(tower_weights, backend);
    return std::make_unique<PackedLayers>(tower_weights, backend);
}

}  // namespace bracket
