#pragma once

#include <concepts>
#include <functional>
#include <optional>

#include "core/api/tensor.hpp"
#include "core/model/architecture.hpp"
#include "sensors/base/random.hpp"
#include "sensors/io/image.hpp"

namespace bracket {

enum class Augment : std::uint8_t { none, augmix, photometric };

/// How the views after the plain one are made.
struct ViewStyle {
    bool flip = true;
    double min_area = 0.08;  ///< the smallest crop, as a share of the frame
    Augment augment = Augment::none;
};

/// A view before any augmentation: `source` is resized to `size`, cut down to `keep`, and perhaps flipped.
struct Crop {
    Image frame;
    cv::Rect source;
    cv::Size size;
    Filter filter = Filter::bilinear;
    cv::Rect keep;
    bool flip = false;

    [[nodiscard]] Image pixels() const;
};

/// A crop with the distribution of torchvision's RandomResizedCrop.
cv::Rect random_crop(cv::Size frame, double min_area, Random random);

/// Where a view comes from. View 0 is the model's own resize and centre crop. `random` belongs to the frame.
Crop crop_of_view(const Image& frame, int number, const ViewStyle& style, const Random& random,
                  const Preprocessing& steps);

/// The model's input [3, side, side] for a view. `random` belongs to the frame.
Tensor cut_view(const Image& frame, int number, const ViewStyle& style, const Random& random,
                const Preprocessing& steps);

/// One view, yet to be made.
class ViewCut {
public:
    /// From a function that gives the model's input.
    template <std::invocable Make>
        requires(!std::same_as<Make, ViewCut>)
    ViewCut(Make make) : make_(std::move(make)) {}
    /// What `cut_view` gives.
    ViewCut(const Image& frame, int number, const ViewStyle& style, const Random& random, const Preprocessing& steps);

    /// Makes it on the CPU.
    Tensor operator()() const { return make_(); }
    /// There if the view is no more than a crop, which a card can cut for itself.
    [[nodiscard]] const std::optional<Crop>& crop() const { return crop_; }

private:
    std::function<Tensor()> make_;
    std::optional<Crop> crop_;
};

}  // namespace bracket
