#include "core/model/weights.hpp"

#include <ATen/ops/cat.h>

#include <format>

#include "core/model/tensor_file.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

using Shape = std::vector<std::int64_t>;

/// What a checkpoint calls the parts of a block.
struct BlockNames {
    std::string attention_norm, query, key, value, attention_out, mlp_norm, mlp_in, mlp_out;
};

class Renamer {
public:
    explicit Renamer(const std::filesystem::path& file) : file_(file), stored_(index_tensor_file(file)) {}

    /// `our_shape`, if given, holds the same values.
    StoredTensor take(const std::string& name, const Shape& shape, const std::optional<Shape>& our_shape = {}) {
        const auto found = stored_.extract(name);
        if (found.empty()) throw InputError(std::format("{} has no tensor '{}'", file_.string(), name));
        if (found.mapped().shape != shape) {
            throw InputError(std::format("{}: '{}' has the shape {}, but config.json implies {}", file_.string(), name,
                                         c10::str(at::IntArrayRef(found.mapped().shape)),
                                         c10::str(at::IntArrayRef(shape))));
        }
        return {our_shape.value_or(shape), [read = found.mapped().read, sizes = our_shape.value_or(shape)] {
                    return read().to(at::kFloat).contiguous().view(sizes);
                }};
    }

    void layer(const std::string& ours, const std::string& theirs, const Shape& shape, bool has_bias = true) {
        weights[ours + ".weight"] = take(theirs + ".weight", shape,
                                         shape.size() == 4 ? Shape{shape[0], shape[1] * shape[2] * shape[3]} : shape);
        if (has_bias) weights[ours + ".bias"] = take(theirs + ".bias", {shape[0]});
    }

    /// A convolution, and the batch norm after it as its scale and bias.
    void convolution(const std::string& ours, const std::string& theirs, const std::string& norm, std::int64_t outputs,
                     std::int64_t inputs, std::int64_t side) {
        const auto of_norm = [&](const char* part) { return take(norm + part, {outputs}).read; };
        const auto scale = [gain = of_norm(".weight"), variance = of_norm(".running_var")] {
            constexpr double epsilon = 1e-5;
            return gain() / (variance() + epsilon).sqrt();
        };
        const auto kernel = take(theirs + ".weight", {outputs, inputs, side, side});
        weights[ours + ".weight"] = {kernel.shape, [=] { return kernel.read() * scale().view({-1, 1, 1, 1}); }};
        weights[ours + ".bias"] = {{outputs}, [scale, bias = of_norm(".bias"), mean = of_norm(".running_mean")] {
                                       return bias() - scale() * mean();
                                   }};
    }

    void refuse_block(const std::string& weight_of_next, int blocks) const {
        if (stored_.contains(weight_of_next))
            throw InputError(std::format("{} has more than the {} blocks of config.json", file_.string(), blocks));
    }

    void blocks(const std::string& our_tower, const std::string& their_blocks, const Tower& tower,
                const BlockNames& names) {
        const std::int64_t width = tower.width;
        for (int block = 0; block < tower.blocks; ++block) {
            const auto ours = std::format("{}.blocks.{}.", our_tower, block);
            const auto theirs = std::format("{}.{}.", their_blocks, block);
            const bool qkv_bias = stored_.contains(theirs + names.query + ".bias");
            const auto key_and_value = [&](const char* part, Shape shape) {
                const auto read = [key = take(theirs + names.key + part, shape),
                                   value = take(theirs + names.value + part, shape)] {
                    return at::cat({key.read(), value.read()});
                };
                shape[0] *= 2;
                return StoredTensor{shape, read};
            };
            layer(ours + "attention_norm", theirs + names.attention_norm, {width});
            layer(ours + "query", theirs + names.query, {width, width}, qkv_bias);
            weights[ours + "key_value.weight"] = key_and_value(".weight", {width, width});
            if (qkv_bias) weights[ours + "key_value.bias"] = key_and_value(".bias", {width});
            layer(ours + "attention_out", theirs + names.attention_out, {width, width});
            layer(ours + "mlp_norm", theirs + names.mlp_norm, {width});
            layer(ours + "mlp_in", theirs + names.mlp_in, {tower.mlp_width, width});
            layer(ours + "mlp_out", theirs + names.mlp_out, {width, tower.mlp_width});
        }
        refuse_block(std::format("{}.{}.{}.weight", their_blocks, tower.blocks, names.query), tower.blocks);
    }

    StoredTensors weights;

private:
    std::filesystem::path file_;
    StoredTensors stored_;
};

void rename_classifier(Renamer& file, const Architecture& model) {
    const std::int64_t width = model.vision.width;
    file.layer("head", "classifier", {std::ssize(model.labels), width});
    file.layer("vision.patches", "vit.embeddings.patch_embeddings.projection",
               {width, 3, model.patch_px, model.patch_px});
    file.weights["vision.class_token"] = file.take("vit.embeddings.cls_token", {1, 1, width}, Shape{width});
    file.weights["vision.positions"] = file.take(
        "vit.embeddings.position_embeddings", {1, model.vision_tokens(), width}, Shape{model.vision_tokens(), width});
    file.blocks(
        "vision", "vit.encoder.layer", model.vision,
        {"layernorm_before", "attention.attention.query", "attention.attention.key", "attention.attention.value",
         "attention.output.dense", "layernorm_after", "intermediate.dense", "output.dense"});
    file.layer("vision.final_norm", "vit.layernorm", {width});
}

void rename_resnet(Renamer& file, const Architecture& model, const ResNet& resnet) {
    file.layer("head", "fc", {std::ssize(model.labels), model.feature_size});
    file.convolution("vision.stem", "conv1", "bn1", 64, 3, 7);
    std::int64_t inputs = 64;
    for (int stage = 1, inner = 64; stage <= 4; ++stage, inner *= 2) {
        const std::int64_t outputs = resnet.bottleneck ? 4 * inner : inner;
        const int blocks = resnet.blocks.at(stage - 1);
        for (int block = 0; block < blocks; ++block, inputs = outputs) {
            const auto ours = std::format("vision.stages.{}.{}.", stage, block);
            const auto theirs = std::format("layer{}.{}.", stage, block);
            file.convolution(ours + "conv1", theirs + "conv1", theirs + "bn1", inner, inputs,
                             resnet.bottleneck ? 1 : 3);
            file.convolution(ours + "conv2", theirs + "conv2", theirs + "bn2", inner, inner, 3);
            if (resnet.bottleneck)
                file.convolution(ours + "conv3", theirs + "conv3", theirs + "bn3", outputs, inner, 1);
            if (inputs != outputs)
                file.convolution(ours + "shortcut", theirs + "downsample.0", theirs + "downsample.1", outputs, inputs,
                                 1);
        }
        file.refuse_block(std::format("layer{}.{}.conv1.weight", stage, blocks), blocks);
    }
}

void rename_clip(Renamer& file, const Architecture& model, const Tower& text) {
    const BlockNames names{"layer_norm1",        "self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj",
                           "self_attn.out_proj", "layer_norm2",      "mlp.fc1",          "mlp.fc2"};
    const std::int64_t width = model.vision.width;
    file.layer("vision.patches", "vision_model.embeddings.patch_embedding", {width, 3, model.patch_px, model.patch_px},
               false);
    file.weights["vision.class_token"] = file.take("vision_model.embeddings.class_embedding", {width});
    file.weights["vision.positions"] =
        file.take("vision_model.embeddings.position_embedding.weight", {model.vision_tokens(), width});
    file.layer("vision.pre_norm", "vision_model.pre_layrnorm", {width});  // Misspelt in every checkpoint.
    file.blocks("vision", "vision_model.encoder.layers", model.vision, names);
    file.layer("vision.final_norm", "vision_model.post_layernorm", {width});
    file.layer("vision.projection", "visual_projection", {model.feature_size, width}, false);

    file.weights["text.tokens"] =
        file.take("text_model.embeddings.token_embedding.weight", {model.vocabulary_size, text.width});
    file.weights["text.positions"] =
        file.take("text_model.embeddings.position_embedding.weight", {model.context_tokens, text.width});
    file.blocks("text", "text_model.encoder.layers", text, names);
    file.layer("text.final_norm", "text_model.final_layer_norm", {text.width});
    file.layer("text.projection", "text_projection", {model.feature_size, text.width}, false);
    file.weights["logit_scale"] = file.take("logit_scale", {});
}

}  // namespace

Weights::Weights(const Tensors& tensors) {
    for (const auto& [name, tensor] : tensors) stored_[name] = {tensor.sizes().vec(), [held = tensor] { return held; }};
}

Weights::Weights(const std::filesystem::path& file, const Architecture& architecture) {
    Renamer renamer(file);
    if (architecture.text) {
        rename_clip(renamer, architecture, *architecture.text);
    } else if (architecture.resnet) {
        rename_resnet(renamer, architecture, *architecture.resnet);
    } else {
        rename_classifier(renamer, architecture);
    }
    stored_ = std::move(renamer.weights);
}

StoredTensors Weights::of(std::string_view tower) const {
    auto some = stored_;
    std::erase_if(some, [&](const auto& entry) { return !entry.first.starts_with(tower); });
    return some;
}

Tensors read_all(const StoredTensors& weights) {
    Tensors all;
    for (const auto& [name, weight] : weights) all[name] = weight.read();
    return all;
}

Tensors copy_vision_weights(const Weights& weights, std::string_view name_part) {
    Tensors copies;
    for (const auto& [name, weight] : weights.of("vision")) {
        if (name.find(name_part) != std::string::npos) copies[name] = weight.read().clone();
    }
    if (copies.empty()) throw InputError(std::format("no weight of the vision tower has '{}' in its name", name_part));
    return copies;
}

}  // namespace bracket
