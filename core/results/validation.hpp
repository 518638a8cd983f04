#pragma once

#include "core/results/results.hpp"

// Simulated accuracies beside those that ImageNet-ES publishes for ResNet-50.
namespace bracket {

struct Cell {
    std::string method;  ///< "auto", or "fixed-" and the exposure's number
    std::string light;
    bool fitted = false;  ///< whether any constant of the simulator was chosen by this cell
    double real = 0;
    double simulated = 0;
};

struct Comparison {
    std::string name;
    std::vector<Cell> cells;
};

/// The simulated accuracies are scaled by the published clean accuracy over that of `clean`.
Comparison compare_with_imagenet_es(std::string name, const std::vector<RunResults>& runs, const RunResults& clean);

/// Over the manual exposures that nothing was fitted to.
struct Agreement {
    int cells = 0;
    double mean_error = 0;
    double correlation = 0;
};
Agreement agreement(const Comparison& comparison);

/// Every cell of each comparison, as CSV.
std::string validation_csv(const std::vector<Comparison>& comparisons);
/// A scatter plot of simulated against real for each comparison, side by side.
std::string validation_svg(const std::vector<Comparison>& comparisons);

}  // namespace bracket
