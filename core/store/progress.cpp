#include "core/store/progress.hpp"

#include <unistd.h>

#include <atomic>
#include <cmath>
#include <format>
#include <iostream>
#include <set>

namespace bracket {
namespace {

bool on_terminal() { return ::isatty(STDERR_FILENO) != 0; }

std::atomic<int> quiet_count = 0;

void print(std::string_view text) {
    if (quiet_count == 0) std::cerr << text;
}

constexpr std::string_view clear_line = "\r\x1b[K";

}  // namespace

void tell(std::string_view line) {
    static std::mutex mutex;
    static std::set<std::string> remarks;
    const std::scoped_lock lock(mutex);
    if ((line.starts_with("note: ") || line.starts_with("warning: ")) && !remarks.emplace(line).second) return;
    print(std::format("{}{}\n", on_terminal() ? clear_line : "", line));
}

Quiet::Quiet() { ++quiet_count; }
Quiet::~Quiet() { --quiet_count; }

std::string format_duration(double seconds) {
    const auto whole = std::llround(seconds);
    if (whole < 10) return std::format("{:.1f} s", seconds);
    if (whole < 60) return std::format("{} s", whole);
    if (whole < 3600) return std::format("{} min {:02} s", whole / 60, whole % 60);
    return std::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

Progress::Progress(std::string task, std::string unit, std::int64_t total, std::int64_t already_done)
    : task_(std::move(task)), unit_(std::move(unit)), total_(total), done_at_start_(already_done), done_(already_done) {
    draw();
}

Progress::~Progress() {
    if (on_terminal()) print(clear_line);
}

void Progress::advance(std::int64_t steps) {
    const std::scoped_lock lock(mutex_);
    done_ += steps;
    draw();
}

void Progress::set(std::int64_t done) {
    const std::scoped_lock lock(mutex_);
    done_ = done;
    draw();
}

void Progress::draw() {
    using namespace std::chrono_literals;
    const auto now = Clock::now();
    if (done_ >= total_ || now - last_drawn_ < (on_terminal() ? 200ms : 10s)) return;
    last_drawn_ = now;
    auto line = std::format("{}: {}/{} {} ({}%)", task_, done_, total_, unit_, 100 * done_ / total_);
    if (done_ > done_at_start_) {
        const double seconds_each =
            std::chrono::duration<double>(now - start_).count() / static_cast<double>(done_ - done_at_start_);
        line += ", ETA " + format_duration(seconds_each * static_cast<double>(total_ - done_));
    }
    print(on_terminal() ? std::string(clear_line) + line : line + '\n');
}

}  // namespace bracket
