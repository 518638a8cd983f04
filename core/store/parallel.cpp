#include "core/store/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <format>
#include <future>
#include <vector>

#include "core/store/environment.hpp"
#include "sensors/base/error.hpp"

namespace bracket {

int thread_count() {
    if (const auto typed = environment("BRACKET_THREADS")) {
        const long count = std::strtol(typed->c_str(), nullptr, 10);
        if (count < 1 || count > 1024)
            throw InputError(std::format("BRACKET_THREADS must be 1 to 1024, not '{}'", *typed));
        return static_cast<int>(count);
    }
    cpu_set_t allowed;
    return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> workers(std::min<std::size_t>(count, threads));
    for (auto& worker : workers) {
        worker = std::async(std::launch::async, [&] {
            try {
                for (std::size_t index = next++; index < count; index = next++) work(index);
            } catch (...) {
                next = count;
                throw;
            }
        });
    }
    for (auto& worker : workers) worker.get();
}

}  // namespace bracket
