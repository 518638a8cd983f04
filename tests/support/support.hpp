#pragma once

// LibTorch has a CHECK of its own, which aborts. It must come first, so that it cannot replace Catch2's.
#include <c10/util/Logging.h>
#undef CHECK

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "core/store/process.hpp"
#include "sensors/base/error.hpp"
#include "sensors/base/exposure.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/temporary_folder.hpp"

namespace bracket {

inline std::ostream& operator<<(std::ostream& out, const Exposure& exposure) { return out << to_string(exposure); }

}  // namespace bracket

namespace bracket::test {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

fs::path source_tree();
fs::path reference(const fs::path& name);
fs::path built_in_plugin(const std::string& name);
std::string cmake_program();

/// Sets a variable, or unsets it, until the end of the scope.
class ScopedVariable {
public:
    ScopedVariable(std::string name, const std::optional<std::string>& value);
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable();

private:
    std::string name_;
    std::optional<std::string> previous_;
};

/// Returns when the program has printed these words on standard error, or has ended.
void wait_until_told(const Process& process, std::string_view words);
void send(const Process& process, int signal);

std::vector<std::string> bracket_command(std::vector<std::string> arguments);
Finished run_program(const std::vector<std::string>& words);
Finished run_bracket(std::vector<std::string> arguments);

/// The same, but fails the test, showing the program's messages, unless it exits with 0.
Finished must_run(const std::vector<std::string>& words);
Finished must_run_bracket(std::vector<std::string> arguments);

/// The command that runs tests/oracles/NAME.py. Skips the test if tests/run has not provided a Python.
std::vector<std::string> oracle_command(const std::string& name);
/// The folder that an oracle has filled. It runs again only when its script or arguments change.
fs::path oracle(const std::string& name, const std::vector<std::string>& arguments = {});

/// Writes FOLDER/scenario.toml, for six of the tiny CLIP's shapes with four views, and then `methods`.
fs::path tiny_scenario(const TemporaryFolder& folder, const std::string& methods);

}  // namespace bracket::test
