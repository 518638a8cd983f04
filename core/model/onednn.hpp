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
    explicit Kernel(const dnnl::primitive_desc& description, std::initializer_list<int> arguments);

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

/// Copies dense weights into the layout and type of `packed`, which is a matrix [inputs, outputs] or a convolution's
/// kernel. The weights have their outputs first.
void repack(const Tensor& weights, Memory packed);

/// Weights are laid out for a product with this many rows, and then used with any number.
inline constexpr Memory::dim typical_rows = 512;

/// Matrices [outputs, inputs], each in the layout that its product wants.
class PackedMatrices {
public:
    using Layout = std::function<Memory::desc(Memory::dim inputs, Memory::dim outputs)>;

    /// Reads and packs them on all threads.
    PackedMatrices(const StoredTensors& matrices, const Layout& layout_of);

    [[nodiscard]] const Memory& at(const std::string& name) const { return matrices_.at(name); }

private:
    std::map<std::string, Memory> matrices_;
};

}  // namespace bracket::onednn
