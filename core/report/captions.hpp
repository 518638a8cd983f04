#pragma once

#include "core/report/study.hpp"

// What a table or plot says that it shows.
namespace bracket {

/// The model, data, lights, precision and device. Where the entries differ, it gives every value.
std::string caption_of(const Entries& entries);
/// The swept values that all the entries share, as "KEY = VALUE, ...".
std::string shared_settings_of(const Entries& entries);
/// Both of those and the number of scenes, for where no column shows them.
std::string full_caption_of(const Entries& entries);
/// Each entry's method, and whatever else tells it from the others.
std::vector<std::string> labels_of(const Entries& entries);

/// "ISO 250, 1/60 s, f/5" for an exposure's number, from 1.
std::string spell_exposure(const RunResults& run, int number);

}  // namespace bracket
