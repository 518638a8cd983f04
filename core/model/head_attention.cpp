#include "core/model/head_attention.hpp"

#include <ATen/ops/empty.h>

#include <cmath>

#include "core/model/onednn.hpp"
#include "core/model/row_kernels.hpp"

namespace bracket {

Tensor attend_head_by_head(const Tensor& queries, const Tensor& keys_values, int heads, const Tensor& mask) {
    using onednn::Memory;
    const auto rows = queries.size(1);
    const auto tokens = keys_values.size(1);
    const auto width = queries.size(2);
    const auto head_width = width / heads;
    const auto stride = (tokens + 15) / 16 * 16;  // Each row of scores starts a cache line.
    const auto type = onednn::type_of(queries.scalar_type());
    const auto make = [&] {
        const Memory::desc of_head({rows, head_width}, type, {width, 1});
        return std::pair(onednn::product_kernel(of_head, {{head_width, tokens}, type, {1, 2 * width}},
                                                {{rows, tokens}, onednn::Type::f32, {stride, 1}}),
                         onednn::product_kernel({{rows, tokens}, type, {stride, 1}},
                                                {{tokens, head_width}, type, {2 * width, 1}}, of_head));
    };
    auto& [score, mix] = onednn::kernel_for(make, rows, tokens, width, head_width, type);

    const auto scores = at::empty({rows, stride}, at::kFloat);
    const auto weights = type == onednn::Type::f32 ? scores : at::empty({rows, stride}, queries.options());
    const auto scale = 1 / std::sqrt(static_cast<float>(head_width));
    auto output = at::empty(queries.sizes(), queries.options());
    for (std::int64_t view = 0; view < queries.size(0); ++view) {
        const auto at_column = [&](const Tensor& tensor, std::int64_t column) {
            return Reals::of(tensor, (view * tensor.stride(0)) + column).data;
        };
        const bool* visible = mask.defined() ? mask.const_data_ptr<bool>() + (view * rows * tokens) : nullptr;
        for (std::int64_t column = 0; column < width; column += head_width) {
            score.with(DNNL_ARG_WEIGHTS, at_column(keys_values, column))
                .run(at_column(queries, column), scores.data_ptr());
            softmax_rows(scores.data_ptr<float>(), visible, rows, tokens, stride, scale, Reals::of(weights));
            mix.with(DNNL_ARG_WEIGHTS, at_column(keys_values, width + column))
                .run(weights.data_ptr(), at_column(output, column));
        }
    }
    return output;
}

}  // namespace bracket
