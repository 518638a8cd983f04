#include "core/model/transformer.hpp"

#include "core/api/toolbox.hpp"

namespace bracket {

Tensor run_blocks(const Layers& layers, const std::string& tower_name, const Tower& tower, Tensor tokens,
                  const Pass& pass) {
    for (int index = 0; index < pass.depth; ++index) {
        pass.visit(index, tokens);
        const auto block = tower_name + ".blocks." + std::to_string(index) + ".";

        auto normed = layers.narrow_norm(block + "attention_norm", tokens, tower.norm_epsilon);
        const auto keys_values = layers.linear(block + "key_value", normed, Activation::none);
        if (pass.first_token_only && index == pass.depth - 1) {
            normed = normed.slice(1, 0, 1);
            tokens = tokens.slice(1, 0, 1);
        }
        auto mask = pass.mask;
        if (pass.kept_rows.defined() && index == pass.depth - 1) {
            const auto rows = pass.kept_rows.unsqueeze(2);
            normed = normed.take_along_dim(rows, 1);
            tokens = tokens.take_along_dim(rows, 1);
            if (mask.defined()) mask = mask.take_along_dim(rows.unsqueeze(1), 2);
        }
        const auto queries = layers.linear(block + "query", normed, Activation::none);
        tokens =
            layers.add_linear(block + "attention_out", layers.attend(queries, keys_values, tower.heads, mask), tokens);

        normed = layers.narrow_norm(block + "mlp_norm", tokens, tower.norm_epsilon);
        tokens =
            layers.add_linear(block + "mlp_out", layers.linear(block + "mlp_in", normed, tower.activation), tokens);
    }
    pass.visit(pass.depth, tokens);
    return tokens;
}

std::int64_t activation_bytes(const Tower& tower, std::int64_t batch, std::int64_t tokens) {
    // The inputs of two norms, the queries, keys and values, the input of the activation, and the attention's weights.
    const auto floats_a_token = (5 * tower.width) + tower.mlp_width + (tower.heads * tokens);
    return batch * tokens * tower.blocks * floats_a_token * static_cast<std::int64_t>(sizeof(float));
}

Tensor project(const Layers& layers, const std::string& tower_name, const Tower& tower, const Tensor& tokens) {
    auto normed = layers.norm(tower_name + ".final_norm", tokens, tower.norm_epsilon);
    const auto projection = layers.weight(tower_name + ".projection.weight");
    if (!projection.defined()) return normed;
    return unit(layers.add_linear(tower_name + ".projection", normed.to(layers.backend().products),
                                  normed.new_zeros({normed.size(0), projection.size(0)})));
}

}  // namespace bracket
