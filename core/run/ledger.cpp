#include "core/run/ledger.hpp"

#include <cmath>

#include "core/model/recording.hpp"

namespace bracket {

double Ledger::now_s() { return thread_time_without_recomputing_s(); }

void Ledger::charge_shot(double shutter_s) {
    ++costs_.shots;
    costs_.capture_s += shutter_s;
}

void Ledger::charge_encoder(const Work& work) {
    if (work.views > 0) costs_.work.push_back(work);
}

void Ledger::mark_time_unknown() { costs_.own_s = std::nan(""); }

Ledger::Pause::Pause(Ledger& ledger) : ledger_(&ledger) {
    if (ledger.pauses_++ == 0) ledger.costs_.own_s += now_s() - ledger.running_since_s_;
}

Ledger::Pause::~Pause() {
    if (--ledger_->pauses_ == 0) ledger_->running_since_s_ = now_s();
}

Outcome Ledger::costs() const {
    auto costs = costs_;
    costs.own_s += now_s() - running_since_s_;
    costs.views = static_cast<int>(views_.size());
    return costs;
}

}  // namespace bracket
