#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "sensors/io/temporary_folder.hpp"

namespace bracket {

struct Finished {
    int code = 0;  ///< 128 and more for a signal
    std::string out;
    std::string err;
};

/// A program from the PATH, started with no shell. What it prints is kept.
class Process {
public:
    explicit Process(std::vector<std::string> words);

    [[nodiscard]] pid_t id() const { return id_; }
    [[nodiscard]] std::string errors_so_far() const;
    [[nodiscard]] Finished wait() const;

private:
    TemporaryFolder folder_;
    pid_t id_ = 0;
};

/// Runs a program, and returns what it printed on standard output.
/// Throws std::runtime_error, with what it printed on standard error, unless it exits with 0.
std::string output_of(const std::vector<std::string>& words);

/// The word, in quotes if a shell would otherwise read something into it.
std::string for_shell(const std::string& word);

}  // namespace bracket
