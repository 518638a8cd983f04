#include "core/model/onednn.hpp"

#include <sys/mman.h>

#include <cstdlib>

#include "core/model/backend.hpp"
#include "core/store/parallel.hpp"

namespace bracket::onednn {
namespace {

const dnnl::stream& stream() {
    thread_local const dnnl::stream own(engine());
    return own;
}

std::size_t round_up(std::size_t bytes, std::size_t step) { return (bytes + step - 1) / step * step; }

/// Small pages would take longer to fault in than the weights take to pack.
std::shared_ptr<void> allocate_huge_pages(std::size_t bytes) {
    constexpr std::size_t page_bytes = 2 << 20;
    bytes = round_up(bytes + 1, page_bytes);
    std::shared_ptr<void> block(std::aligned_alloc(page_bytes, bytes), std::free);
    if (!block) throw std::bad_alloc();
    ::madvise(block.get(), bytes, MADV_HUGEPAGE);
    return block;
}

}  // namespace

const dnnl::engine& engine() {
    static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
    return cpu;
}

Type type_of(at::ScalarType type) {
    if (type == at::kChar) return Type::s8;
    return type == at::kFloat ? Type::f32 : Type::bf16;
}

dnnl::primitive_attr attributes(const dnnl::post_ops& epilogue) {
    dnnl::primitive_attr result;
    result.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    result.set_post_ops(epilogue);
    return result;
}

Kernel::Kernel(const dnnl::primitive_desc& description, std::initializer_list<int> arguments)
    : primitive_(description) {
    for (const int argument : arguments)
        arguments_[argument] =
            Memory(description.query_md(dnnl::query::exec_arg_md, argument), engine(), DNNL_MEMORY_NONE);
    arguments_[DNNL_ARG_SCRATCHPAD] = Memory(description.scratchpad_desc(), engine());
}

Kernel& Kernel::with(int argument, const void* data) {
    arguments_.at(argument).set_data_handle(const_cast<void*>(data));
    return *this;
}

void Kernel::run(void* source, void* destination) {
    with(DNNL_ARG_SRC, source).with(DNNL_ARG_DST, destination);
    primitive_.execute(stream(), arguments_);
}

Kernel product_kernel(const Memory::desc& left, const Memory::desc& right, const Memory::desc& result) {
    return Kernel(dnnl::matmul::primitive_desc(engine(), left, right, result, attributes()),
                  {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST});
}

void repack(const Tensor& weights, Memory packed) {
    const auto shape = packed.get_desc().get_dims();
    Memory plain({shape, type_of(weights.scalar_type()), shape.size() == 2 ? Tag::ba : Tag::oihw}, engine(),
                 weights.data_ptr());
    dnnl::reorder(plain, packed).execute(stream(), plain, packed);
}

PackedMatrices::PackedMatrices(const StoredTensors& matrices, const Layout& layout_of) {
    struct Job {
        const StoredTensor* matrix;
        Memory packed;
        std::size_t offset;
    };
    std::vector<Job> jobs;
    std::size_t bytes = 0;
    for (const auto& [name, matrix] : matrices) {
        const auto layout = layout_of(matrix.shape[1], matrix.shape[0]);
        matrices_[name] = Memory(layout, engine(), DNNL_MEMORY_NONE);
        jobs.push_back({&matrix, matrices_[name], bytes});
        bytes += round_up(layout.get_size(), 64);
    }
    block_ = allocate_huge_pages(bytes);
    parallel_for(jobs.size(), thread_count(), [&](std::size_t index) {
        compute_on_this_thread_only();
        const auto& [matrix, packed, offset] = jobs[index];
        packed.set_data_handle(static_cast<char*>(block_.get()) + offset);
        repack(matrix->read(), packed);
    });
}

}  // namespace bracket::onednn
