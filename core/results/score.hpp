#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "core/results/results.hpp"

// The scene is the unit of every interval, since its lights and repeats are not independent.
namespace bracket {

/// Top-1 accuracy, or a difference of two, with its 95% interval, in percent. With no scenes it is NaN.
struct Score {
    std::size_t scenes = 0;
    double accuracy = std::numeric_limits<double>::quiet_NaN();
    double ci_low = std::numeric_limits<double>::quiet_NaN();
    double ci_high = std::numeric_limits<double>::quiet_NaN();
};

struct Tally {
    double right = 0;
    double answers = 0;
};

/// The answers for one scene under one light. The names point into the runs that were marked.
struct Mark {
    std::string_view scene;
    std::string_view light;
    Tally tally;
};

/// Sorted by scene and light.
using Marks = std::vector<Mark>;
using Marker = std::function<Tally(const RunResults&, std::size_t row)>;

Tally mark_prediction(const RunResults& run, std::size_t row);

/// Adds up repeats, and runs that differ in their seed.
Marks mark(std::span<const RunResults* const> runs, const Marker& marker = mark_prediction);

/// The marks of each scene in turn.
std::vector<std::span<const Mark>> by_scene(const Marks& marks);

/// The mean over scenes of each scene's share of right answers. The interval is Wilson's, at the sample size that gives
/// the variance seen between scenes. With one episode a scene, that is the number of scenes.
Score score(const Marks& marks);
Score score(const RunResults& run);
std::map<std::string_view, Score> score_by_light(const Marks& marks);

/// `first` less `second`, over the scenes and lights that both have. The interval is Bonett and Price's (2012): Wald's,
/// after adding one scene that each side wins. So it has width even if the two always agree.
Score paired_difference(const Marks& first, const Marks& second);

}  // namespace bracket
