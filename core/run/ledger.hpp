#pragma once

#include <set>

#include "core/run/journal.hpp"
#include "core/store/hash.hpp"

namespace bracket {

/// What one method spends in one episode, counted as if nothing were cached and no other method ran.
class Ledger {
public:
    void charge_shot(double shutter_s);

    /// Whether the method asks for this answer for the first time. Anyone would keep an answer for the episode.
    bool is_new_question(const Hash& key) { return questions_.insert(key).second; }
    void charge_encoder(const Work& work);
    void count_view(const Hash& key) { views_.insert(key); }

    /// For work that processor time does not measure.
    void mark_time_unknown();

    /// Stops the method's own clock while the harness simulates, or does work that is priced by its count.
    class Pause {
    public:
        explicit Pause(Ledger& ledger);
        Pause(const Pause&) = delete;
        Pause& operator=(const Pause&) = delete;
        ~Pause();

    private:
        Ledger* ledger_;
    };

    /// The costs so far, in an outcome that has nothing else.
    [[nodiscard]] Outcome costs() const;

private:
    /// This thread's processor time, which other threads and waiting do not add to.
    static double now_s();

    Outcome costs_;
    std::set<Hash> questions_;
    std::set<Hash> views_;
    int pauses_ = 0;
    double running_since_s_ = now_s();
};

}  // namespace bracket
