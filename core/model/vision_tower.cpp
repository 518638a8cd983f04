#include "core/model/vision_tower.hpp"

#include <ATen/ops/cat.h>

#include <algorithm>
#include <format>

#include "core/model/resnet.hpp"
#include "core/model/transformer.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

/// The class token and the patches, with their positions.
Tensor embed(const Layers& layers, const Architecture& model, const Tensor& views) {
    const auto batch = views.size(0);
    const auto side = model.preprocessing.side_px / model.patch_px;
    // A convolution whose stride is its size is a linear layer on the patches.
    const auto patches = views.to(layers.backend().device, layers.backend().products)
                             .reshape({batch, 3, side, model.patch_px, side, model.patch_px})
                             .permute({0, 2, 4, 1, 3, 5})
                             .flatten(3)
                             .flatten(1, 2);
    const auto positions = layers.weight("vision.positions");
    const auto class_token = (layers.weight("vision.class_token") + positions[0]).expand({batch, 1, -1});
    return at::cat(
        {class_token, layers.add_linear("vision.patches", patches, positions.slice(0, 1).repeat({batch, 1, 1}))}, 1);
}

}  // namespace

int VisionRequest::depth(const Tower& tower) const {
    for (const int layer : layers) {
        if (layer < 0 || layer > tower.blocks) {
            throw InputError(std::format("the model has layers 0 to {}, and no layer {}", tower.blocks, layer));
        }
    }
    return features || layers.empty() ? tower.blocks : std::ranges::max(layers);
}

ForwardPass run_vision_tower(const Layers& layers, const Architecture& model, const Tensor& views,
                             const VisionRequest& request) {
    if (model.resnet) return run_resnet(layers, model, views, request);
    const auto with_prompt = [&](const Tensor& tokens, int layer) {
        const auto prompt = request.prompts[layer].to(tokens.device(), at::kFloat).expand({tokens.size(0), -1, -1});
        return at::cat({tokens.slice(1, 0, model.vision_tokens()), prompt}, 1);
    };
    auto embedded = embed(layers, model, views);
    if (!request.prompts.empty()) embedded = with_prompt(embedded, 0);
    if (layers.weight("vision.pre_norm.weight").defined())
        embedded = layers.norm("vision.pre_norm", embedded, model.vision.norm_epsilon);

    ForwardPass result{.layers = std::vector<Tensor>(request.layers.size())};
    const auto visit = [&](int layer, Tensor& tokens) {
        if (layer > 0 && layer < std::min<std::int64_t>(std::ssize(request.prompts), model.vision.blocks))
            tokens = with_prompt(tokens, layer);
        for (std::size_t tap = 0; tap < request.layers.size(); ++tap) {
            if (request.layers[tap] == layer) result.layers[tap] = tokens.clone();
        }
    };
    const int depth = request.depth(model.vision);
    const auto last = run_blocks(
        layers, "vision", model.vision, embedded,
        {.depth = depth, .first_token_only = std::ranges::count(request.layers, depth) == 0, .visit = visit});
    if (request.features) result.features = project(layers, "vision", model.vision, last.select(1, 0));
    return result;
}

}  // namespace bracket
