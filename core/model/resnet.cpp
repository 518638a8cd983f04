#include "core/model/resnet.hpp"

#include <ATen/ops/max_pool2d.h>

#include <format>

namespace bracket {
namespace {

Tensor run_block(const Layers& layers, const ResNet& resnet, const std::string& block, int stride,
                 const Tensor& input) {
    const auto narrow = input.to(layers.backend().products);
    const bool projects = layers.weight(block + "shortcut.weight").defined();
    const auto shortcut =
        projects ? layers.convolve(block + "shortcut", narrow, {.stride = stride, .rectify = false, .wide = true})
                 : input;
    // The stride is in the first 3 x 3 convolution.
    auto branch = layers.convolve(block + "conv1", narrow, {.stride = resnet.bottleneck ? 1 : stride});
    if (resnet.bottleneck) branch = layers.convolve(block + "conv2", branch, {.stride = stride});
    return layers.convolve(block + (resnet.bottleneck ? "conv3" : "conv2"), branch,
                           {.wide = true, .residual = shortcut});
}

}  // namespace

ForwardPass run_resnet(const Layers& layers, const Architecture& model, const Tensor& views,
                       const VisionRequest& request) {
    if (!model.resnet || !request.prompts.empty()) throw std::invalid_argument("a ResNet takes no prompts");
    const auto input =
        views.to(layers.backend().device, layers.backend().products).contiguous(at::MemoryFormat::ChannelsLast);
    auto maps = at::max_pool2d(layers.convolve("vision.stem", input, {.stride = 2, .wide = true}), 3, 2, 1);

    ForwardPass result{.layers = std::vector<Tensor>(request.layers.size())};
    const int depth = request.depth(model.vision);
    for (int stage = 0; stage <= depth; ++stage) {
        for (int block = 0; stage > 0 && block < model.resnet->blocks.at(stage - 1); ++block) {
            maps = run_block(layers, *model.resnet, std::format("vision.stages.{}.{}.", stage, block),
                             stage > 1 && block == 0 ? 2 : 1, maps);
        }
        for (std::size_t tap = 0; tap < request.layers.size(); ++tap) {
            if (request.layers[tap] == stage) result.layers[tap] = maps.flatten(2).transpose(1, 2).clone();
        }
    }
    if (request.features) result.features = maps.flatten(2).transpose(1, 2).mean(1);
    return result;
}

}  // namespace bracket
