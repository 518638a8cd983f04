#pragma once

#include <cstdint>
#include <vector>

#include "core/api/tensor.hpp"
#include "sensors/base/exposure.hpp"

namespace bracket {

/// One picture of an episode. It is only rendered if its pixels are needed.
struct Frame {
    int index = -1;  ///< counts the episode's frames
    Exposure exposure;
};
using Frames = std::vector<Frame>;

/// One input of the model. View 0 is the plain frame, and the others are its random crops.
struct View {
    Frame frame;
    int number = 0;
};
using Views = std::vector<View>;

/// Views 0 to `count` - 1 of the first frame, then of the second, and so on.
BRACKET_API Views views_of(const Frames& frames, int count);

/// The frames or views at these positions.
template <typename Item>
std::vector<Item> select(const std::vector<Item>& items, const Tensor& positions) {
    std::vector<Item> chosen;
    for (std::int64_t i = 0; i < positions.numel(); ++i) chosen.push_back(items.at(positions[i].item<std::int64_t>()));
    return chosen;
}

/// What the model made of some views, with a row for each.
struct BRACKET_API Encoding {
    Tensor features;  ///< CLIP's, of unit length, or those before a classifier's head
    Tensor logits;    ///< over the task's classes only

    [[nodiscard]] Tensor probabilities() const { return logits.softmax(-1); }
    /// Each view's largest probability.
    [[nodiscard]] Tensor confidence() const { return probabilities().amax(-1); }
};

enum class Pooling : std::uint8_t {
    pooled,     ///< for each channel, over the patch tokens of all the views
    per_token,  ///< for each token and channel, over the views
};

/// Where to look inside the vision tower. Layer 0 enters the first block, and layer n leaves the nth.
struct Taps {
    std::vector<int> layers;
    Pooling pooling = Pooling::pooled;
};

/// Each is [layers, width] when pooled, and [layers, tokens, width] per token. The variance divides by n, not n - 1.
struct Moments {
    Tensor mean;
    Tensor variance;
};

/// The moments of photographs like those that the model was trained on.
struct Source {
    Taps taps;
    Moments moments;
};

}  // namespace bracket
