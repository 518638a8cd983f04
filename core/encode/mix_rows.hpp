#pragma once

#include "core/encode/resample.hpp"

namespace bracket {

/// The two passes of a resize, in vector code. The image holds just the footprints' span.
Image mix_rows(const Image& image, const Footprints& rows);
Image mix_columns(const Image& image, const Footprints& columns);

}  // namespace bracket
