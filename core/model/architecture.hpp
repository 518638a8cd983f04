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

/// What a Hugging Face model's config.json and preprocessor_config.json say: CLIP, or a ViT classifier.
struct Architecture {
    Tower vision;
    int patch_px = 0;
    Preprocessing preprocessing;
    int feature_size = 0;

    std::optional<Tower> text;  ///< CLIP only, like the next two
    int context_tokens = 0;
    int vocabulary_size = 0;

    std::vector<std::string> labels;  ///< a classifier's

    /// The class token and the patches.
    [[nodiscard]] int vision_tokens() const {
        const int patches_a_side = preprocessing.side_px / patch_px;
        return 1 + (patches_a_side * patches_a_side);
    }

    /// Reads config.json first, so that a model of another kind is refused as such.
    static Architecture read(const std::filesystem::path& config);
    void read_preprocessing(const std::filesystem::path& preprocessor_config);
};

}  // namespace bracket
