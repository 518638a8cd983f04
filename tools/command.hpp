#pragma once

#include <map>
#include <string>
#include <vector>

namespace bracket {

struct Option {
    std::string name;        ///< "out", or "out,o" with a short form
    std::string value_name;  ///< empty for a switch
    std::string help;
    bool repeats = false;
};

/// --format, for a command that prints one table.
Option table_format_option();

/// What was typed after a command's name.
class Arguments {
public:
    std::vector<std::string> operands;
    std::map<std::string, std::vector<std::string>> options;

    [[nodiscard]] bool has(const std::string& name) const { return options.contains(name); }
    [[nodiscard]] std::vector<std::string> all(const std::string& name) const;
    [[nodiscard]] std::string get(const std::string& name, const std::string& fallback) const;

    // These throw InputError if the value is missing or does not fit.
    [[nodiscard]] std::string required(const std::string& name) const;
    /// The first choice is the default.
    [[nodiscard]] std::string choice(const std::string& name, const std::vector<std::string>& choices) const;
    /// "1,2,3".
    [[nodiscard]] std::vector<int> whole_numbers(const std::string& name, const std::string& fallback) const;
};

/// A subcommand of `bracket`. Its file registers it with `const bool registered = add_command({...})`.
struct Command {
    std::string name;
    std::string operands;  ///< as in the usage line: "FILE" is one, "[FILE]" at most one, and "FILE..." one or more
    std::string summary;
    std::vector<Option> options;
    std::vector<std::string> examples;
    int (*run)(const Arguments&) = nullptr;  ///< returns the exit code
};

bool add_command(Command command);

/// Finds the command, parses its arguments, and runs it or prints its help. Throws InputError on wrong usage.
int dispatch(const std::vector<std::string>& words);

}  // namespace bracket
