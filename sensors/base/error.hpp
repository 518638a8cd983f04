#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace bracket {

/// A fault in what the user gave us. The message names the file, key or plugin, and the command exits with 2.
class __attribute__((visibility("default"))) InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// "a, b, c".
std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");

/// "a, b and 3 more".
std::string first_few(std::vector<std::string> names, std::size_t count = 8);

/// How many letters must be added, removed, changed or swapped to turn one name into the other, ignoring case.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// "unknown KIND 'NAME'; did you mean 'NEAREST'? (known: ...)".
std::string unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& known);

}  // namespace bracket
