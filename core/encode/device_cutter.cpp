#include "core/encode/device_cutter.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/embedding_bag.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>

#include <algorithm>

#include "core/encode/resample.hpp"

namespace bracket {
namespace {

/// The most that the horizontal pass may hold at once.
constexpr std::int64_t working_bytes = 256 << 20;

/// From pinned memory, the copy does not wait for the card.
template <typename Value>
Tensor send(const std::vector<Value>& values, c10::Device device) {
    const auto host = at::empty({std::ssize(values)}, at::dtype<Value>().pinned_memory(device.is_cuda()));
    std::ranges::copy(values, host.template data_ptr<Value>());
    return host.to(at::device(device), /*non_blocking=*/true);
}

/// One pass of many resizes: each output is a weighted sum of some rows of a table, which is an embedding bag.
class Mixer {
public:
    /// `origin` is the table's row for the footprints' input 0.
    void add(const Footprints& footprints, std::int64_t origin, bool reversed) {
        for (int place = 0; place < footprints.outputs(); ++place) {
            const int output = reversed ? footprints.outputs() - 1 - place : place;
            starts_.push_back(std::ssize(rows_));
            for (int tap = 0; tap < footprints.size(output); ++tap) {
                rows_.push_back(origin + footprints.firsts[output] + tap);
                weights_.push_back(static_cast<float>(footprints.weights[footprints.starts[output] + tap]) /
                                   (1 << Footprints::weight_bits));
            }
        }
    }

    /// Rounded to whole levels, as Pillow does after each pass.
    [[nodiscard]] Tensor mix(const Tensor& table) const {
        const auto device = table.device();
        constexpr int by_summing = 0;
        const auto sums = std::get<0>(at::embedding_bag(table, send(rows_, device), send(starts_, device),
                                                        /*scale_grad_by_freq=*/false, by_summing,
                                                        /*sparse=*/false, send(weights_, device)));
        return sums.add_(0.5).floor_().clamp_(0, 255);
    }

private:
    std::vector<std::int64_t> rows_;
    std::vector<std::int64_t> starts_;
    std::vector<float> weights_;
};

/// From a frame's columns [width, height x 3], the levels [crops, side, side, 3].
Tensor resample_all(const Tensor& columns, std::span<const Crop> crops, std::int64_t side) {
    const auto height = columns.size(1) / 3;
    Mixer across;
    Mixer down;
    for (std::int64_t index = 0; index < std::ssize(crops); ++index) {
        const auto& [frame, source, size, filter, keep, flip] = crops[index];
        across.add({source.width, size.width, filter, {keep.x, keep.br().x}}, source.x, flip);
        down.add({source.height, size.height, filter, {keep.y, keep.br().y}}, (index * height) + source.y, false);
    }
    const auto rows = across.mix(columns).view({-1, side, height, 3}).transpose(1, 2).reshape({-1, side * 3});
    return down.mix(rows).view({-1, side, side, 3});
}

}  // namespace

Tensor DeviceFrame::cut(std::span<const Crop> crops, const Preprocessing& steps) {
    std::call_once(sent_, [&] {
        const auto stride = static_cast<std::int64_t>(frame_.step[0]);
        // This copy waits, so the bytes are ready for any of the card's streams.
        bytes_ = at::from_blob(frame_.data, {frame_.rows, frame_.cols, 3}, {stride, 3, 1}, at::kByte).to(device_);
    });
    const auto columns = bytes_.transpose(0, 1).to(at::kFloat, false, false, at::MemoryFormat::Contiguous).flatten(1);
    const std::size_t crops_at_once = std::max<std::int64_t>(1, working_bytes / (steps.side_px * columns[0].nbytes()));
    std::vector<Tensor> parts;
    for (std::size_t first = 0; first < crops.size(); first += crops_at_once)
        parts.push_back(
            resample_all(columns, crops.subspan(first, std::min(crops_at_once, crops.size() - first)), steps.side_px));
    const auto of_channels = [&](const std::array<float, 3>& values) {
        return send(std::vector(values.begin(), values.end()), device_);
    };
    return at::cat(parts)
        .mul_(steps.rescale)
        .sub_(of_channels(steps.mean))
        .div_(of_channels(steps.deviation))
        .permute({0, 3, 1, 2});
}

}  // namespace bracket
