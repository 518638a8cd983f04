#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

namespace bracket {

/// Prints a line on standard error, clear of any progress line. A note or warning is printed only once.
void tell(std::string_view line);

/// While one exists, `tell` and `Progress` print nothing.
class Quiet {
public:
    Quiet();
    Quiet(const Quiet&) = delete;
    Quiet& operator=(const Quiet&) = delete;
    ~Quiet();
};

/// "42 s", "3 min 05 s" or "2 h 10 min".
std::string format_duration(double seconds);

/// A progress line with the time left, on standard error. A terminal has it redrawn, and a log gets it now and then.
class Progress {
public:
    Progress(std::string task, std::string unit, std::int64_t total, std::int64_t already_done = 0);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// Both may be called from any thread.
    void advance(std::int64_t steps = 1);
    void set(std::int64_t done);

private:
    using Clock = std::chrono::steady_clock;
    void draw();

    std::string task_;
    std::string unit_;
    std::int64_t total_;
    std::int64_t done_at_start_;
    std::int64_t done_;
    Clock::time_point start_ = Clock::now();
    Clock::time_point last_drawn_;
    std::mutex mutex_;
};

}  // namespace bracket
