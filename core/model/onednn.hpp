#pragma once

#include <oneapi/dnnl/dnnl.hpp>

#include <map>
#include <tuple>
#include <unordered_map>

#include "core/model/safetensors.hpp"

/// What the CPU's layers share in calling oneDNN. Every call runs on the calling thread.
namespace bracket::onednn {

using Memory = dnnl::memory;
using Type = Memory::data_type;
using Tag = Memory::format_tag;

const dnnl::engine& engine();
Type type_of(at::ScalarType type);
dnnl::primitive_attr attributes(const dnnl::post_ops& epilogue = {});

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

    /// An input other than the source.
    Kernel& with(int argument, const void* data);
    void run(void* source, void* destination);

private:
    dnnl::primitive primitive_;
    std::unordered_map<int, Memory> arguments_;
};

/// A matrix product with no bias.
Kernel product_kernel(const Memory::desc& left, const Memory::desc& right, const Memory::desc& result);

/// This thread's kernel for a shape. Each call site has its own table, since each lambda is its own type.
template <typename Make, typename... Shape>
auto& kernel_for(Make make, const Shape&... shape) {
    thread_local std::map<std::tuple<Shape...>, decltype(make())> kernels;
    const std::tuple<Shape...> key(shape...);
    const auto found = kernels.find(key);
    return found != kernels.end() ? found->second : kernels.emplace(key, make()).first->second;
}

/// Copies dense values into the layout and type of `packed`.
void repack(const Tensor& values, Tag order, Memory packed);

/// Matrices [outputs, inputs], in the layout that suits products with rows of one type.
class PackedMatrices {
public:
    /// Reads and packs them on all threads.
    PackedMatrices(const StoredTensors& matrices, Type rows, Type weights);

    /// As [inputs, outputs].
    [[nodiscard]] const Memory& at(const std::string& name) const { return matrices_.at(name); }

private:
    std::shared_ptr<void> block_;
    std::map<std::string, Memory> matrices_;
};

}  // namespace bracket::onednn
