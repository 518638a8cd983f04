#pragma once

#include <string>
#include <vector>

namespace bracket {

/// Runs a program from the PATH, with no shell, and returns what it printed on standard output.
/// Throws std::runtime_error, with what it printed on standard error, unless it exits with 0.
std::string output_of(std::vector<std::string> words);

}  // namespace bracket
