#pragma once

#include <cstddef>
#include <functional>

namespace bracket {

/// The processors that this process may use, or $BRACKET_THREADS.
int thread_count();

/// Calls `work` for 0 to `count` - 1 on several threads, starting them in order. After an exception it starts no more,
/// and throws that exception once the others have returned.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace bracket
