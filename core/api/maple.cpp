#include "core/api/maple.hpp"

#include <format>

#include "sensors/base/error.hpp"

namespace bracket {
namespace {

std::string prompt_name(int block) { return block == 0 ? "ctx" : std::format("compound_prompts_text.{}", block - 1); }
std::string map_name(int block) {
    return block == 0 ? "proj" : std::format("compound_prompt_projections.{}", block - 1);
}

}  // namespace

Maple::Maple(const Tensors& checkpoint, const ModelShape& model, const Tensor& class_token) {
    const std::string root = checkpoint.contains("prompt_learner.ctx") ? "" : "state_dict.";
    const auto learner = root + "prompt_learner.";
    const auto take = [&](const std::string& name, std::vector<std::int64_t> shape) {
        const auto found = checkpoint.find(learner + name);
        if (found == checkpoint.end()) throw InputError(std::format("it has no prompt_learner.{}", name));
        if (shape[0] < 0 && found->second.dim() > 0) shape[0] = found->second.size(0);
        if (found->second.sizes() != shape) {
            throw InputError(std::format("its prompt_learner.{} has the shape {}, and this model needs {}", name,
                                         c10::str(found->second.sizes()), c10::str(at::IntArrayRef(shape))));
        }
        parameters_[name] = found->second.to(at::kFloat).contiguous();
    };
    take(prompt_name(0), {-1, model.text_width});
    const auto tokens = parameters_.at(prompt_name(0)).size(0);
    for (; checkpoint.contains(learner + prompt_name(depth_)) ||
           checkpoint.contains(learner + map_name(depth_) + ".weight");
         ++depth_) {
        take(prompt_name(depth_), {tokens, model.text_width});
        take(map_name(depth_) + ".weight", {model.width, model.text_width});
        take(map_name(depth_) + ".bias", {model.width});
    }
    if (depth_ > std::min(model.blocks, model.text_blocks))
        throw InputError("it has prompts for more blocks than the model has");

    // ViT-B/16 and ViT-B/32 have the same widths, so shapes alone cannot tell their checkpoints apart.
    const auto frozen = checkpoint.find(root + "image_encoder.class_embedding");
    if (frozen != checkpoint.end() && (frozen->second.sizes() != class_token.sizes() ||
                                       !frozen->second.to(at::kFloat).allclose(class_token, 1e-2, 1e-3))) {
        throw InputError("it was trained on another CLIP model");
    }
}

Maple Maple::trainable() const {
    auto copy = *this;
    for (auto& [name, tensor] : copy.parameters_) tensor = tensor.detach().clone().requires_grad_();
    return copy;
}

Prompts Maple::text_prompts() const {
    Prompts prompts;
    for (int block = 0; block < depth_; ++block) prompts.push_back(parameters_.at(prompt_name(block)));
    return prompts;
}

Prompts Maple::visual_prompts() const {
    auto prompts = text_prompts();
    for (int block = 0; block < depth_; ++block) {
        prompts[block] = prompts[block].matmul(parameters_.at(map_name(block) + ".weight").t()) +
                         parameters_.at(map_name(block) + ".bias");
    }
    return prompts;
}

}  // namespace bracket
