#include "core/store/stopwatch.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>

namespace bracket {
namespace {

double now_s() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

}  // namespace

double seconds_taken(const std::function<void()>& work) {
    const double start_s = now_s();
    work();
    return now_s() - start_s;
}

Stopwatch::Stopwatch() : waited_at_start_s_(waited_s()), start_s_(now_s()) {}

double Stopwatch::waited_s() {
    double total_s = 0;
    std::error_code absent;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", absent)) {
        double running_ns = 0;
        double waiting_ns = 0;
        std::ifstream(thread.path() / "schedstat") >> running_ns >> waiting_ns;
        total_s += waiting_ns / 1e9;
    }
    return total_s;
}

double Stopwatch::seconds(int busy_threads) const {
    const double elapsed_s = now_s() - start_s_;
    // Our own threads wait a little for each other as they wake. Only a long wait is another program's doing.
    constexpr double time_slice_s = 0.003;
    const double waiting_s = (waited_s() - waited_at_start_s_) / busy_threads;
    return waiting_s > 2 * time_slice_s ? std::max(elapsed_s - waiting_s, 0.0) : elapsed_s;
}

}  // namespace bracket
