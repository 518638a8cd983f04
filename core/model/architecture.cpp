#include "core/model/architecture.hpp"

#include <nlohmann/json.hpp>

#include <cmath>
#include <format>
#include <map>

#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace {

using Json = nlohmann::json;

constexpr std::size_t config_limit_bytes = 16'000'000;

template <typename Read>
void with_json(const std::filesystem::path& file, Read read) {
    const auto text = read_file(file, config_limit_bytes);
    try {
        read(Json::parse(text));
    } catch (const std::exception& error) {
        throw InputError(std::format("{}: {}", file.string(), error.what()));
    }
}

/// Saved configs leave out a value that is the default, or write null for it.
template <typename Value>
Value value_or(const Json& config, const std::string& key, const Value& fallback) {
    if (!config.contains(key) || config.at(key).is_null()) return fallback;
    if constexpr (std::is_same_v<Value, int>) {
        const auto number = config.at(key).get<double>();
        if (std::abs(number) > 1e9 || number != std::floor(number))
            throw std::runtime_error(std::format("{} cannot be {}", key, number));
    }
    return config.at(key).get<Value>();
}

int size_or(const Json& config, const std::string& key, int fallback) {
    const int size = value_or(config, key, fallback);
    if (size < 1 || size > 1'000'000) throw std::runtime_error(std::format("{} cannot be {}", key, size));
    return size;
}

Tower read_tower(const Json& config, const Tower& defaults) {
    const auto activation =
        value_or<std::string>(config, "hidden_act", defaults.activation == Activation::gelu ? "gelu" : "quick_gelu");
    if (activation != "gelu" && activation != "quick_gelu") {
        throw std::runtime_error(std::format("hidden_act is '{}'; Bracket has gelu and quick_gelu", activation));
    }
    const Tower tower{.blocks = size_or(config, "num_hidden_layers", defaults.blocks),
                      .width = size_or(config, "hidden_size", defaults.width),
                      .heads = size_or(config, "num_attention_heads", defaults.heads),
                      .mlp_width = size_or(config, "intermediate_size", defaults.mlp_width),
                      .norm_epsilon = value_or(config, "layer_norm_eps", defaults.norm_epsilon),
                      .activation = activation == "gelu" ? Activation::gelu : Activation::quick_gelu};
    if (tower.width % tower.heads != 0) throw std::runtime_error("num_attention_heads does not divide hidden_size");
    return tower;
}

Architecture read_vision(const Json& config, double default_epsilon, Activation default_activation,
                         int default_patch_px) {
    Architecture architecture{.vision = read_tower(config, {12, 768, 12, 3072, default_epsilon, default_activation}),
                              .patch_px = size_or(config, "patch_size", default_patch_px),
                              .preprocessing = {.side_px = size_or(config, "image_size", 224)}};
    if (architecture.preprocessing.side_px % architecture.patch_px != 0) {
        throw std::runtime_error("patch_size does not divide image_size");
    }
    return architecture;
}

Architecture read_classifier(const Json& config) {
    auto architecture = read_vision(config, 1e-12, Activation::gelu, 16);
    architecture.feature_size = architecture.vision.width;
    const auto labels = value_or(config, "id2label", Json{{"0", "LABEL_0"}, {"1", "LABEL_1"}});
    for (std::size_t index = 0; index < labels.size(); ++index)
        architecture.labels.push_back(labels.at(std::to_string(index)));
    return architecture;
}

Architecture read_clip(const Json& config) {
    // As in Transformers, an old config's *_config_dict replaces the tower's table, defaults and all.
    const auto tower = [&](const std::string& key) {
        return value_or(config, key + "_dict", value_or(config, key, Json::object()));
    };
    auto architecture = read_vision(tower("vision_config"), 1e-5, Activation::quick_gelu, 32);
    const auto text = tower("text_config");
    architecture.text = read_tower(text, {12, 512, 8, 2048, 1e-5, Activation::quick_gelu});
    architecture.context_tokens = size_or(text, "max_position_embeddings", 77);
    architecture.vocabulary_size = size_or(text, "vocab_size", 49408);
    architecture.feature_size = size_or(config, "projection_dim", 512);
    return architecture;
}

std::array<float, 3> channels_or(const Json& config, const std::string& key, const std::array<float, 3>& fallback) {
    const auto value = value_or(config, key, Json(fallback));
    return value.is_number() ? std::array<float, 3>{value, value, value} : value.get<std::array<float, 3>>();
}

/// timm keeps the preprocessing in the same file.
Architecture read_resnet(const Json& config) {
    static const std::map<std::string, ResNet> known{{"resnet18", {{2, 2, 2, 2}, false}},
                                                     {"resnet34", {{3, 4, 6, 3}, false}},
                                                     {"resnet50", {{3, 4, 6, 3}, true}},
                                                     {"resnet101", {{3, 4, 23, 3}, true}},
                                                     {"resnet152", {{3, 8, 36, 3}, true}}};
    const std::string name = config.at("architecture");
    if (!known.contains(name))
        throw std::runtime_error(
            std::format("the architecture is {}; of timm's, Bracket runs resnet18, 34, 50, 101 and 152", name));
    const int width = known.at(name).bottleneck ? 2048 : 512;
    const auto& steps = config.at("pretrained_cfg");
    const auto size = steps.at("input_size").get<std::array<int, 3>>();
    const double crop_share = steps.at("crop_pct");
    const std::string filter = steps.at("interpolation");
    if (size[1] != size[2] || size[1] < 32 || size[1] > 4096 || crop_share < 0.1 || crop_share > 1 ||
        value_or<std::string>(steps, "crop_mode", "center") != "center" ||
        (filter != "bilinear" && filter != "bicubic")) {
        throw std::runtime_error(
            "pretrained_cfg must ask for a square centre crop, with bilinear or bicubic interpolation");
    }
    return {.vision = {.blocks = 4, .width = width},
            .resnet = known.at(name),
            .preprocessing = {.short_side_px = static_cast<int>(size[1] / crop_share),
                              .filter = filter == "bilinear" ? Filter::bilinear : Filter::bicubic,
                              .side_px = size[1],
                              .mean = steps.at("mean"),
                              .deviation = steps.at("std")},
            .feature_size = width,
            .labels = value_or(config, "label_names", std::vector<std::string>(size_or(config, "num_classes", 1000)))};
}

void read_geometry(const Json& config, bool is_clip, Preprocessing& steps) {
    // A plain number is the short side for CLIP, but both sides for a ViT.
    const auto sides = [](const Json& size) {
        return size.is_number() ? Json{{"width", size}, {"height", size}} : size;
    };
    auto size = value_or(config, "size", Json(224));
    if (is_clip && size.is_number()) size = {{"shortest_edge", size}};
    if (value_or(sides(size), "shortest_edge", 0) != 0) {
        steps.short_side_px = size_or(size, "shortest_edge", 0);
    } else {
        steps.resized_width_px = size_or(sides(size), "width", 0);
        steps.resized_height_px = size_or(sides(size), "height", 0);
    }
    const bool crops = value_or(config, "do_center_crop", is_clip);
    const auto final_size = sides(crops ? value_or(config, "crop_size", Json(224)) : size);
    const int smallest_px = std::max(steps.short_side_px, std::min(steps.resized_width_px, steps.resized_height_px));
    if (!value_or(config, "do_resize", true) || smallest_px < steps.side_px ||
        value_or(final_size, "width", 0) != steps.side_px || value_or(final_size, "height", 0) != steps.side_px) {
        throw std::runtime_error(
            std::format("it does not resize and crop to the model's {0} x {0} pixels", steps.side_px));
    }
}

}  // namespace

Architecture Architecture::read(const std::filesystem::path& config) {
    Architecture architecture;
    with_json(config, [&](const Json& json) {
        if (json.contains("pretrained_cfg")) {
            architecture = read_resnet(json);
            return;
        }
        const auto type = value_or<std::string>(json, "model_type", "missing");
        if (type != "vit" && type != "clip") {
            throw std::runtime_error(
                std::format("model_type is {}; Bracket runs \"clip\", \"vit\" and timm's ResNets", type));
        }
        architecture = type == "clip" ? read_clip(json) : read_classifier(json);
    });
    return architecture;
}

void Architecture::read_preprocessing(const std::filesystem::path& preprocessor_config) {
    with_json(preprocessor_config, [&](const Json& json) {
        const bool is_clip = text.has_value();
        read_geometry(json, is_clip, preprocessing);

        const int resample = value_or(json, "resample", is_clip ? 3 : 2);
        if (resample != 2 && resample != 3) throw std::runtime_error("resample must be 2 (bilinear) or 3 (bicubic)");
        preprocessing.filter = resample == 2 ? Filter::bilinear : Filter::bicubic;

        preprocessing.rescale = value_or(json, "do_rescale", true) ? value_or(json, "rescale_factor", 1.0 / 255) : 1;
        if (!value_or(json, "do_normalize", true)) return;
        constexpr std::array half{0.5F, 0.5F, 0.5F};
        preprocessing.mean =
            channels_or(json, "image_mean", is_clip ? std::array{0.48145466F, 0.4578275F, 0.40821073F} : half);
        preprocessing.deviation =
            channels_or(json, "image_std", is_clip ? std::array{0.26862954F, 0.26130258F, 0.27577711F} : half);
    });
}

}  // namespace bracket
