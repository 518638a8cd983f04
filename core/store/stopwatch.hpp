#pragma once

#include <functional>

namespace bracket {

/// By the clock on the wall.
double seconds_taken(const std::function<void()>& work);

/// A clock that leaves out the time that this process's threads wait for a core, so other programs do not slow it.
class Stopwatch {
public:
    Stopwatch();

    /// The waiting is taken to be shared among so many threads.
    [[nodiscard]] double seconds(int busy_threads) const;

private:
    static double waited_s();

    double waited_at_start_s_;
    double start_s_;
};

}  // namespace bracket
