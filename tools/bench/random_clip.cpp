#include "tools/bench/random_clip.hpp"

#include <ATen/ops/full.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/rand.h>
#include <nlohmann/json.hpp>

#include "core/model/safetensors.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace {

Tensor small_values(at::IntArrayRef shape) { return at::rand(shape).sub_(0.5).mul_(0.07); }

void add_linear(Tensors& weights, const std::string& name, int outputs, int inputs) {
    weights[name + ".weight"] = small_values({outputs, inputs});
    weights[name + ".bias"] = small_values({outputs});
}

void add_norm(Tensors& weights, const std::string& name, int width) {
    weights[name + ".weight"] = at::ones({width});
    weights[name + ".bias"] = small_values({width});
}

void add_tower(Tensors& weights, nlohmann::json& config, const std::string& tower, int width, int tokens) {
    constexpr int blocks = 12;
    config.update({{"hidden_size", width},
                   {"intermediate_size", 4 * width},
                   {"num_attention_heads", width / 64},
                   {"num_hidden_layers", blocks}});
    weights[tower + ".embeddings.position_embedding.weight"] = small_values({tokens, width});
    for (int index = 0; index < blocks; ++index) {
        const auto block = tower + ".encoder.layers." + std::to_string(index);
        for (const char* name : {"q", "k", "v", "out"})
            add_linear(weights, block + ".self_attn." + name + "_proj", width, width);
        add_linear(weights, block + ".mlp.fc1", 4 * width, width);
        add_linear(weights, block + ".mlp.fc2", width, 4 * width);
        for (const char* name : {".layer_norm1", ".layer_norm2"}) add_norm(weights, block + name, width);
    }
}

}  // namespace

void write_random_clip(const std::filesystem::path& folder) {
    constexpr int vision_width = 768;
    constexpr int text_width = 512;
    constexpr int side_px = 224;
    const auto tiny = shipped("tests/reference/tiny-clip");
    auto config = nlohmann::json::parse(read_file(tiny / "config.json"));
    config["projection_dim"] = text_width;
    config["vision_config"]["image_size"] = side_px;
    Tensors weights{{"logit_scale", at::full({}, std::log(100.0))},
                    {"text_model.embeddings.token_embedding.weight",
                     small_values({config["text_config"]["vocab_size"].get<int>(), text_width})},
                    {"vision_model.embeddings.class_embedding", small_values({vision_width})},
                    {"vision_model.embeddings.patch_embedding.weight", small_values({vision_width, 3, 16, 16})},
                    {"text_projection.weight", small_values({text_width, text_width})},
                    {"visual_projection.weight", small_values({text_width, vision_width})}};
    add_tower(weights, config["vision_config"], "vision_model", vision_width, 197);
    add_tower(weights, config["text_config"], "text_model", text_width, 77);
    for (const char* name : {"vision_model.pre_layrnorm", "vision_model.post_layernorm"})
        add_norm(weights, name, vision_width);
    add_norm(weights, "text_model.final_layer_norm", text_width);

    auto preprocessing = nlohmann::json::parse(read_file(tiny / "preprocessor_config.json"));
    preprocessing.update({{"size", side_px}, {"crop_size", side_px}});
    write_file(folder / "config.json", config.dump());
    write_file(folder / "preprocessor_config.json", preprocessing.dump());
    write_file(folder / "merges.txt", read_file(tiny / "merges.txt"));
    write_file(folder / "model.safetensors", to_safetensors({.tensors = weights}));
}

void write_random_maple(const std::filesystem::path& file, const ModelShape& model) {
    Tensors weights;
    for (const std::string name : {"ctx", "compound_prompts_text.0", "compound_prompts_text.1"})
        weights["prompt_learner." + name] = small_values({2, model.text_width});
    for (const std::string name : {"proj", "compound_prompt_projections.0", "compound_prompt_projections.1"})
        add_linear(weights, "prompt_learner." + name, model.width, model.text_width);
    write_file(file, to_safetensors({.tensors = weights}));
}

}  // namespace bracket
