#pragma once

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

/// The model's own resize and centre crop.
Image plain_view(const Image& frame, const Preprocessing& steps);

/// A crop with the distribution of torchvision's RandomResizedCrop.
cv::Rect random_crop(cv::Size frame, double min_area, Random random);

/// The model's input [3, side, side] for a view. `random` belongs to the frame.
Tensor cut_view(const Image& frame, int number, const ViewStyle& style, const Random& random,
                const Preprocessing& steps);

/// The model's input from values of 0 to 255.
Tensor normalise(const cv::Mat3f& view, const Preprocessing& steps);

}  // namespace bracket
