#include "core/run/stream_log.hpp"

#include "core/model/safetensors.hpp"

namespace bracket {

StreamLog::StreamLog(Journal journal, std::size_t length) : journal_(std::move(journal)), length_(length) {
    const auto checkpoint = journal_.resume(length);
    first_to_do_ = next_ = checkpoint.position;
    has_state_ = !checkpoint.state.empty();
    if (has_state_) state_ = parse_safetensors(checkpoint.state).tensors;
}

Tensors& StreamLog::state_for(std::size_t position) {
    std::unique_lock lock(mutex_);
    turn_.wait(lock, [&] { return next_ == position || abandoned_; });
    if (next_ != position) throw std::runtime_error("an earlier episode did not finish");
    has_state_ = state_in_use_ = true;
    return state_;
}

void StreamLog::finish(std::size_t position, Outcome outcome) {
    const std::scoped_lock lock(mutex_);
    if (position == next_ && state_in_use_) {
        // The next episode must find what it would find after a restart: plain, dense tensors.
        std::erase_if(state_, [](const auto& entry) { return !entry.second.defined(); });
        for (auto& [name, tensor] : state_) tensor = tensor.detach().contiguous();
        state_in_use_ = false;
    }
    early_.emplace(position, std::move(outcome));
    for (; early_.contains(next_); ++next_) unsaved_.push_back(std::move(early_.extract(next_).mapped()));
    turn_.notify_all();
    if (next_ == length_ || Clock::now() >= next_save_) save();
}

void StreamLog::save() {
    if (state_in_use_ || unsaved_.empty()) return;
    const auto start = Clock::now();
    if (next_ == length_) state_.clear();
    journal_.append(next_ - unsaved_.size(), unsaved_, has_state_ ? to_safetensors({.tensors = state_}) : "");
    unsaved_.clear();
    if (next_ == length_) journal_.seal();
    // A large state and quick episodes must not turn the run into one of writing.
    constexpr int rest_per_save = 10;
    const auto end = Clock::now();
    next_save_ = end + rest_per_save * (end - start);
}

void StreamLog::abandon() {
    const std::scoped_lock lock(mutex_);
    abandoned_ = true;
    turn_.notify_all();
}

void StreamLog::flush() {
    const std::scoped_lock lock(mutex_);
    save();
}

}  // namespace bracket
