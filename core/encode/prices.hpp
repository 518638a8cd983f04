#pragma once

#include <cstdint>
#include <vector>

namespace bracket {

class Encoder;
enum class Augment : std::uint8_t;

/// How long a request takes an idle encoder, from cutting the views to having the answer.
/// It is timed on a 500 x 375 frame, once for each model, device, number of threads and augmentation, and cached.
class Prices {
public:
    Prices(Encoder& encoder, Augment augment);

    [[nodiscard]] double seconds(int views, int depth) const;

private:
    struct Sample {
        int views = 0;
        double one_block_s = 0;
        double all_blocks_s = 0;
    };
    static std::vector<Sample> measure(Encoder& encoder, Augment augment);

    int blocks_;
    int views_at_once_;
    std::vector<Sample> samples_;
};

}  // namespace bracket
