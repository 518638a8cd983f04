#pragma once

#include "core/results/results.hpp"
#include "tests/support/support.hpp"

namespace bracket::test {

/// A [[method]] for each, with PromptAlign's files where they are needed.
std::string methods(const std::vector<std::string>& uses);
/// The assignment that makes the faulty plugin known.
std::string faulty_folder();

/// The tiny scenario and then `tables`, with a cache of its own.
class Study {
public:
    explicit Study(const std::string& tables);

    /// A change is "KEY=VALUE" for --set, or an option that starts with "--".
    [[nodiscard]] std::vector<std::string> command(const std::string& out,
                                                   const std::vector<std::string>& changes) const;
    std::vector<RunResults> run(const std::string& out, const std::vector<std::string>& changes = {});
    /// The message of a run that must be refused as bad input.
    [[nodiscard]] std::string refusal(const std::vector<std::string>& changes) const;

    TemporaryFolder folder;
    fs::path file;
    Finished last;

private:
    ScopedVariable cache_;
};

void check_same(const RunResults& found, const RunResults& expected);

/// Puts a copy of one of the tiny CLIP's drawings, such as "red_star", at this place.
void put_shape(const fs::path& file, const std::string& shape, int number = 0);

}  // namespace bracket::test
