#include "core/model/model.hpp"

#include <ATen/ops/cat.h>

#include <format>
#include <limits>

#include "core/model/card.hpp"
#include "core/model/gradient_layers.hpp"
#include "core/model/inference_layers.hpp"
#include "core/model/recording.hpp"
#include "core/model/transformer.hpp"
#include "core/store/code_version.hpp"
#include "core/store/hub.hpp"
#include "core/store/shelf.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

InputError no_text_tower(const std::string& model) {
    return InputError{std::format("this needs a text tower, and {} is a classifier; use a CLIP model", model)};
}

}  // namespace

Model::Model(const ModelSettings& settings, const Backend& backend) : name_(settings.name), backend_(backend) {
    const ModelFiles files(settings.name, settings.revision, settings.base);
    std::vector<Hash> file_hashes;
    const auto use = [&](const std::vector<std::string>& alternatives) {
        auto file = files.get(alternatives);
        file_hashes.push_back(hash_file(file));
        return file;
    };
    architecture_ = Architecture::read(use({"config.json"}));
    if (architecture_.resnet && backend.int8)
        throw InputError(std::format(R"(int8 is for transformers, and {} is a ResNet; use "auto" or "fp32")", name_));
    if (!architecture_.resnet) architecture_.read_preprocessing(use({"preprocessor_config.json"}));
    if (architecture_.text) tokenizer_.emplace(use({"merges.txt"}), architecture_.vocabulary_size);
    weights_ = Weights(use({"model.safetensors", "pytorch_model.bin"}), architecture_);
    hash_ = hash_of(file_hashes);
    if (backend.device.is_cuda()) {
        // The size can change a view's bits, so it is remembered, and does not follow the memory that is free today.
        backend_.padded_batch = std::stoi(cached("batches", hash_of(hash_, backend.arithmetic()), [&] {
            return std::to_string(batch_that_fits(fast_vision(), architecture_));
        }));
    }
    encoding_key_ = hash_of(hash_, backend_.arithmetic(), code_version::encodings);
}

ModelShape Model::shape() const {
    const auto text = architecture_.text.value_or(Tower{});
    return {.blocks = architecture_.vision.blocks,
            .tokens = architecture_.vision_tokens(),
            .width = architecture_.vision.width,
            .feature_size = architecture_.feature_size,
            .text_blocks = text.blocks,
            .text_width = text.width};
}

const Tower& Model::text_tower() const {
    if (!architecture_.text) throw no_text_tower(name_);
    return *architecture_.text;
}

const Tokenizer& Model::tokenizer() const {
    if (!tokenizer_) throw no_text_tower(name_);
    return *tokenizer_;
}

const Layers& Model::fast_vision() const {
    const std::scoped_lock lock(mutex_);
    if (!fast_vision_) fast_vision_ = inference_layers(weights_.of("vision"), architecture_.vision, backend_);
    return *fast_vision_;
}

const Layers& Model::text_layers(bool with_gradients) const {
    if (with_gradients || backend_.device.is_cuda()) return differentiable("text");
    const std::scoped_lock lock(mutex_);
    if (!fast_text_) fast_text_ = inference_layers(weights_.of("text"), text_tower(), {});
    return *fast_text_;
}

const Layers& Model::differentiable(const std::string& tower) const {
    const std::scoped_lock lock(mutex_);
    auto& layers = differentiable_[tower];
    if (!layers) layers = gradient_layers(read_all(weights_.of(tower)), backend_.device);
    return *layers;
}

ForwardPass Model::forward(const Tensor& views, const Tuning& tuning, const std::vector<int>& layers) const {
    const auto& frozen = differentiable("vision").weights();
    auto inputs = tuning.prompts;
    std::vector<std::string> names;
    for (const auto& [name, weight] : tuning.weights) {
        if (!frozen.contains(name) || frozen.at(name).sizes() != weight.sizes()) {
            throw std::invalid_argument(
                std::format("the vision tower has no weight '{}' of shape {}", name, c10::str(weight.sizes())));
        }
        names.push_back(name);
        inputs.push_back(weight);
    }
    // Each piece gives the tapped layers and then the features.
    std::vector<std::vector<Tensor>> pieces(layers.size() + 1);
    for (const auto& some_views : views.split(backend_.device.is_cuda() ? 8 : 1)) {
        const auto piece = [=, this, &frozen](const std::vector<Tensor>& given) {
            const auto first_weight = given.end() - std::ssize(names);
            auto weights = frozen;
            for (std::ptrdiff_t index = 0; index < std::ssize(names); ++index)
                weights[names[index]] = first_weight[index];
            auto pass = run_vision_tower(*gradient_layers(weights, backend_.device), architecture_, some_views,
                                         {.prompts = {given.begin(), first_weight}, .layers = layers});
            pass.layers.push_back(pass.features);
            for (auto& output : pass.layers) output = output.cpu();
            return pass.layers;
        };
        // The gradient of a matrix needs its inputs too. There is no estimate for a ResNet, so none of it is held.
        const auto bytes = architecture_.resnet ? std::numeric_limits<std::int64_t>::max()
                                                : activation_bytes(architecture_.vision, some_views.size(0),
                                                                   architecture_.vision_tokens()) *
                                                      (names.empty() ? 1 : 2);
        for (std::size_t index = 0;
             const auto& output : replay(std::make_shared<Recording>(piece, inputs, bytes, backend_.device), inputs))
            pieces[index++].push_back(output);
    }
    ForwardPass whole{.features = at::cat(pieces.back())};
    for (std::size_t tap = 0; tap < layers.size(); ++tap) whole.layers.push_back(at::cat(pieces[tap]));
    return whole;
}

}  // namespace bracket
