#include "core/model/onednn.hpp"

#include "core/model/backend.hpp"
#include "core/store/parallel.hpp"

namespace bracket::onednn {
namespace {

const dnnl::stream& stream() {
    thread_local const dnnl::stream own(engine());
    return own;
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
    std::vector<std::pair<const StoredTensor*, Memory>> jobs;
    for (const auto& [name, matrix] : matrices) {
        matrices_[name] = Memory(layout_of(matrix.shape[1], matrix.shape[0]), engine());
        jobs.emplace_back(&matrix, matrices_[name]);
    }
    parallel_for(jobs.size(), thread_count(), [&](std::size_t job) {
        compute_on_this_thread_only();
        repack(jobs[job].first->read(), jobs[job].second);
    });
}

}  // namespace bracket::onednn
