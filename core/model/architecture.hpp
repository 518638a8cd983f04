#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace bracket {

enum class Activation : std::uint8_t { none, gelu, quick_gelu };
enum class Filter : std::uint8_t { bilinear, bicubic };

struct Tower {
    int blocks = 0;
    int width = 0;
    int heads = 0;
    int mlp_width = 0;
    double norm_epsilon = 0;
    Activation activation = Activation::gelu;
};

/// How a frame becomes the model's plain view: resize, crop the centre, and normalise.
struct Preprocessing {
    int short_side_px = 0;  ///< if 0, the frame is squashed to the next two instead
    int resized_width_px = 0;
    int resized_height_px = 0;
    Filter filter = Filter::bilinear;
    int side_px = 0;
    double rescale = 1.0 / 255;
    std::array<float, 3> mean{0, 0, 0};
    std::array<float, 3> deviation{1, 1, 1};
};

struct ResNet {
    std::array<int, 4> blocks{};  ///< in each stage
    bool bottleneck = false;
};

/// What a Hugging Face model's config.json and preprocessor_config.json say: CLIP, a ViT classifier or a ResNet.
struct Architecture {
    Tower vision;  ///< for a ResNet, only the four stages as `blocks` and the last one's `width`
    std::optional<ResNet> resnet;
    int patch_px = 0;
    Preprocessing preprocessing;
    int feature_size = 0;

    std::optional<Tower> text;  ///< CLIP only, like the next two
    int context_tokens = 0;
    int vocabulary_size = 0;

    std::vector<std::string> labels;  ///< a classifier's; all empty if the model does not name them

    /// The class token and the patches. A ResNet has no one number of tokens, and gives 0.
    [[nodiscard]] int vision_tokens() const {
        if (resnet) return 0;
        const int patches_a_side = preprocessing.side_px / patch_px;
        return 1 + (patches_a_side * patches_a_side);
    }

    /// Reads config.json first, so that a model of another kind is refused as such.
    static Architecture read(const std::filesystem::path& config);
    /// A ResNet has no such file.
    void read_preprocessing(const std::filesystem::path& preprocessor_config);
};

}  // namespace bracket
