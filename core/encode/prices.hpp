#pragma once

#include <vector>

namespace bracket {

class Encoder;
struct ViewStyle;

/// One request to the encoder: so many views through so many blocks.
struct Work {
    int depth = 0;
    int views = 0;
    int crops = 0;                ///< the views that are not plain
    double plain_megapixels = 0;  ///< of the frames, summed over the views of each kind
    double crop_megapixels = 0;
};

/// How long a request takes an idle encoder, from cutting the views to having the answer.
/// It is timed once for each model, device, number of threads and style of views, and cached.
class Prices {
public:
    Prices(Encoder& encoder, const ViewStyle& style);

    [[nodiscard]] double seconds(const Work& work) const;

private:
    [[nodiscard]] double tower_s(int views, int depth) const;

    int blocks_;
    int views_at_once_;
    std::vector<int> sizes_;  // Of the requests that are timed.
    std::vector<double> one_block_s_;
    std::vector<double> all_blocks_s_;
    // What a view adds to that when all lanes are busy.
    double crop_s_ = 0;
    double plain_s_per_megapixel_ = 0;
    double crop_s_per_megapixel_ = 0;
    double small_megapixels_ = 0;
};

/// A clock that leaves out the time that this process's threads wait for a core, so other programs do not slow it.
class Stopwatch {
public:
    /// The waiting is taken to be shared among so many threads.
    [[nodiscard]] double seconds(int busy_threads) const;

private:
    static double waited_s();
    static double now_s();

    double waited_at_start_s_ = waited_s();
    double start_s_ = now_s();
};

}  // namespace bracket
