#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/encode/work.hpp"

namespace bracket {

/// What one method did in one episode. It has no label, and its work has not been priced.
struct Outcome {
    int predicted = 0;
    double confidence = 0;
    double capture_s = 0;
    double own_s = 0;  ///< the plugins' own processor time
    std::vector<Work> work;
    int shots = 0;
    int views = 0;
    std::vector<int> kept;  ///< exposure numbers from 1, or 0 for a frame that is not one of the scenario's exposures
    std::map<std::string, double> logged;
    std::vector<int> by_exposure;     ///< a survey's predictions
    bool needs_whole_stream = false;  ///< it asked for its state in a shard, and has no answer
};

/// The finished episodes of one run on one stream, as immutable pieces in a folder.
class Journal {
public:
    explicit Journal(std::filesystem::path folder) : folder_(std::move(folder)) {}

    struct Checkpoint {
        std::size_t position = 0;
        std::string state;  ///< empty for a method that keeps none
    };
    /// Where to carry on in a stream of this length. Outcomes that are ahead of the saved state are done again.
    [[nodiscard]] Checkpoint resume(std::size_t length) const;

    /// Adds the outcomes from position `first` on, and the state after the last of them, which may be empty.
    void append(std::size_t first, const std::vector<Outcome>& outcomes, const std::string& state) const;

    /// Replaces the pieces of a finished stream by one, and drops its state.
    void seal() const;

    /// The outcomes from the start of the stream up to the first gap.
    [[nodiscard]] std::vector<Outcome> outcomes() const { return read().outcomes; }

private:
    struct Content {
        std::vector<Outcome> outcomes;
        bool has_state = false;
    };
    [[nodiscard]] Content read() const;

    std::filesystem::path folder_;
};

}  // namespace bracket
