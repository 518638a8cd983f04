#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "core/api/episode.hpp"
#include "core/api/parameters.hpp"

namespace bracket {

/// Finds good exposures among an episode's candidates in a few shots, from pixels alone. A frame's level says how many
/// stops it is off, and ISO·t/N² then says where every other candidate would land.
///
/// A candidate's cost is the stops by which it misses, plus a price on its shutter time. The search shoots the
/// cheapest, corrects its predictions, and goes on until the cheapest is one that it has seen.
class BRACKET_API ExposureSearch {
public:
    struct BRACKET_API Settings {
        /// Declares `level` and `shutter_cost` as the plugin's parameters.
        explicit Settings(Parameters& parameters);

        double level;
        double shutter_cost_stops;
    };

    /// It takes at most 8 shots. They take at most a third of all the candidates' shutter time, or twice the longest.
    ExposureSearch(Episode& episode, const Settings& settings);

    /// The cheapest frame of all. Call it before `take`.
    Frame first();
    /// The cheapest frame that has not been taken yet, aiming this many stops brighter than the level. There is none
    /// if it would cost more than the limit, or the shots are used up.
    std::optional<Frame> take(double offset_stops = 0, double limit_stops = std::numeric_limits<double>::infinity());

    /// The mean of a frame's values, from 0 to 1.
    static double level_of(const Tensor& pixels);

private:
    struct Candidate {
        Exposure exposure;
        double brightness_stops = 0;
        double price_stops = 0;
        double error_stops = 0;  ///< too bright by so much: measured if it has been shot, and otherwise predicted
        std::optional<Frame> frame;
        bool is_taken = false;
    };
    void shoot(Candidate& candidate);

    Episode* episode_;
    double level_;
    std::vector<Candidate> candidates_;
    int shots_left_ = 8;
    double time_left_s_ = 0;
    double least_error_stops_ = std::numeric_limits<double>::infinity();
};

}  // namespace bracket
