#pragma once

namespace bracket {

/// One request to the encoder: so many views through so many blocks.
struct Work {
    int depth = 0;
    int views = 0;
    int crops = 0;                ///< the views that are not plain
    double plain_megapixels = 0;  ///< of the frames, summed over the views of each kind
    double crop_megapixels = 0;
};

}  // namespace bracket
