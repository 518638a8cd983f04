#pragma once

#include "core/encode/encoder.hpp"
#include "core/encode/view_cutter.hpp"
#include "core/store/shelf.hpp"

namespace bracket {

/// All that it takes to make a view, and to name it without making it.
struct ViewRecipe {
    Hash frame_key;
    std::function<Image()> render_frame;  ///< called on the asking thread, and only if the view is not cached
    Random frame_random{0};
    int number = 0;
    ViewStyle style;

    [[nodiscard]] Hash key() const;
    /// Renders the frame now, and leaves the rest for later.
    [[nodiscard]] Encoder::Cut cut(const Preprocessing& steps) const;
};
using ViewRecipes = std::vector<ViewRecipe>;

/// Answers from a shelf of the cache, and asks the encoder for the rest. A fresh answer is read back from the shelf,
/// so a cold run sees the same rounded values as a warm one.
class ViewCache {
public:
    /// The features of plain views go on `plain_shelf`, which may be the same one.
    ViewCache(Encoder& encoder, Shelf& shelf, Shelf& plain_shelf)
        : encoder_(&encoder), shelf_(&shelf), plain_shelf_(&plain_shelf) {}

    /// [views, feature size] in fp32.
    Tensor features(const ViewRecipes& views, const std::shared_ptr<const Probe>& probe);
    /// Pooled moments are cached for each group. Those per token are too large to keep.
    std::vector<Moments> moments(const std::vector<ViewRecipes>& groups, const std::shared_ptr<const Probe>& probe);

    /// Names the answer to a probe of these views.
    [[nodiscard]] Hash key(const ViewRecipes& views, const Probe& probe) const;

private:
    std::vector<std::future<Tensor>> submit(const ViewRecipes& views, const std::shared_ptr<const Probe>& probe);

    Encoder* encoder_;
    Shelf* shelf_;
    Shelf* plain_shelf_;
};

}  // namespace bracket
