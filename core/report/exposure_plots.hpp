#pragma once

#include "core/report/study.hpp"

// Each gives a standalone SVG, or nothing if there is nothing to draw. The entries share their conditions.
namespace bracket {

/// Accuracy over ISO, shutter and aperture, overall and under each light.
std::string heat_map(const Survey& survey);
/// The same from the runs that keep one fixed exposure, with the predictor that most of them have.
std::string heat_map(const Entries& entries);

/// The share of episodes in which each run kept each exposure.
std::string choices_plot(const Entries& entries);

}  // namespace bracket
