#pragma once

#include <vector>

namespace bracket {

class Encoder;

/// How long a request takes an idle encoder, from cutting the views to having the answer.
/// It is timed once for each model, device and number of threads, and cached.
class Prices {
public:
    explicit Prices(Encoder& encoder);

    [[nodiscard]] double seconds(int views, int depth) const;

private:
    struct Sample {
        int views = 0;
        double one_block_s = 0;
        double all_blocks_s = 0;
    };
    static std::vector<Sample> measure(Encoder& encoder);

    int blocks_;
    int views_at_once_;
    std::vector<Sample> samples_;
};

}  // namespace bracket
