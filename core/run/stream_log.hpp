#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "core/api/tensor.hpp"
#include "core/run/journal.hpp"

namespace bracket {

/// One run's progress along one stream. Episodes finish in any order. This passes the state from each to the next, and
/// saves the unbroken start of the stream together with the state that belongs to it.
class StreamLog {
public:
    StreamLog(Journal journal, std::size_t length);

    /// The episodes before this position were finished by an earlier process.
    [[nodiscard]] std::size_t first_to_do() const { return first_to_do_; }

    /// Waits until all earlier episodes have finished. Throws if the stream is abandoned first.
    Tensors& state_for(std::size_t position);
    void finish(std::size_t position, Outcome outcome);

    /// Wakes whoever waits for an episode that will now never finish.
    void abandon();
    /// Writes what is finished and not yet written, if the state allows.
    void flush();

private:
    using Clock = std::chrono::steady_clock;
    void save();

    Journal journal_;
    std::size_t length_;
    std::size_t first_to_do_ = 0;
    std::size_t next_ = 0;                  // The first episode that has not finished.
    std::vector<Outcome> unsaved_;          // Those just before `next_`.
    std::map<std::size_t, Outcome> early_;  // Those after it.
    Tensors state_;
    bool has_state_ = false;
    bool state_in_use_ = false;
    bool abandoned_ = false;
    Clock::time_point next_save_;
    std::mutex mutex_;
    std::condition_variable turn_;
};

}  // namespace bracket
