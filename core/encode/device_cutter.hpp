#pragma once

#include <mutex>
#include <span>

#include "core/encode/view_cutter.hpp"

namespace bracket {

/// A frame that is sent to a device once, on first use, and cut into views there. Any thread may use it.
class DeviceFrame {
public:
    DeviceFrame(Image frame, c10::Device device) : frame_(std::move(frame)), device_(device) {}

    [[nodiscard]] bool holds(const Image& frame) const {
        return frame.data == frame_.data && frame.size() == frame_.size() && frame.step[0] == frame_.step[0];
    }

    /// The model's inputs [crops, 3, side, side], on the device. It has Pillow's weights and roundings, but sums in
    /// fp32, so a value may be a level of 255 from `cut_view`'s. A view does not depend on the other crops.
    [[nodiscard]] Tensor cut(std::span<const Crop> crops, const Preprocessing& steps);

private:
    Image frame_;
    c10::Device device_;
    std::once_flag sent_;
    Tensor bytes_;
};

}  // namespace bracket
