#include "core/model/card.hpp"

#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <format>

#include "core/model/vision_tower.hpp"
#include "sensors/base/error.hpp"

namespace bracket {

int batch_that_fits(const Layers& layers, const Architecture& model) {
    constexpr int spare_batches = 2;  // For frames, and for passes with gradients.
    const c10::NoGradGuard no_gradients;
    const int side = model.preprocessing.side_px;
    for (int batch = 64; batch >= 1; batch /= 2) {
        try {
            const auto views = at::zeros({(batches_on_card + spare_batches) * batch, 3, side, side},
                                         at::device(layers.backend().device));
            std::ignore = run_vision_tower(layers, model, views, {}).features.cpu();
            return batch;
        } catch (const c10::OutOfMemoryError&) {
            continue;
        }
    }
    throw InputError(
        std::format("{} has too little free memory for this model; use --device cpu", layers.backend().device_name()));
}

std::optional<c10::Stream> side_stream(c10::Device device) {
    if (device.is_cpu()) return {};
    return c10::impl::VirtualGuardImpl(device.type()).getStreamFromGlobalPool(device);
}

}  // namespace bracket
