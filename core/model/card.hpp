#pragma once

#include <c10/core/Stream.h>

#include <optional>

#include "core/model/layers.hpp"

/// What a CUDA card needs beyond tensor code. None of it takes CUDA's headers.
namespace bracket {

/// How many batches are on a card at once: one computes while the other is sent or fetched.
inline constexpr int batches_on_card = 2;

/// The largest of 64, 32, ... 1 views for which the card has room, with some to spare. Larger batches are hardly
/// faster, and a lone view waits for a whole one. Throws InputError if none fits.
int batch_that_fits(const Layers& layers, const Architecture& model);

/// A queue on the card that runs beside the others. A CPU has none.
std::optional<c10::Stream> side_stream(c10::Device device);

}  // namespace bracket
