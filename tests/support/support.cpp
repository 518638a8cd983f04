#include "tests/support/support.hpp"

#include <catch2/catch_session.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <format>
#include <thread>

#include "core/model/backend.hpp"
#include "core/store/environment.hpp"
#include "core/store/file_lock.hpp"
#include "core/store/hash.hpp"

namespace bracket::test {
namespace {

void set_variable(const std::string& name, const std::optional<std::string>& value) {
    value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
}

}  // namespace

fs::path source_tree() { return SOURCE_DIR; }
fs::path reference(const fs::path& name) { return source_tree() / "tests" / "reference" / name; }
fs::path built_in_plugin(const std::string& name) { return install_prefix() / "lib/bracket/plugins" / (name + ".so"); }
std::string cmake_program() { return CMAKE_PROGRAM; }

ScopedVariable::ScopedVariable(std::string name, const std::optional<std::string>& value)
    : name_(std::move(name)), previous_(environment(name_.c_str())) {
    set_variable(name_, value);
}

ScopedVariable::~ScopedVariable() { set_variable(name_, previous_); }

std::vector<std::string> bracket_command(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), install_prefix() / "bin" / "bracket");
    return arguments;
}

void wait_until_told(const Process& process, std::string_view words) {
    for (siginfo_t ended{}; ended.si_pid == 0 && process.errors_so_far().find(words) == std::string::npos;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        ::waitid(P_PID, process.id(), &ended, WEXITED | WNOHANG | WNOWAIT);
    }
}

void send(const Process& process, int signal) { ::kill(process.id(), signal); }

Finished run_program(const std::vector<std::string>& words) { return Process(words).wait(); }

Finished run_bracket(std::vector<std::string> arguments) { return run_program(bracket_command(std::move(arguments))); }

Finished must_run(const std::vector<std::string>& words) {
    auto finished = run_program(words);
    INFO(join(words, " ") << '\n' << finished.out << finished.err);
    REQUIRE(finished.code == 0);
    return finished;
}

Finished must_run_bracket(std::vector<std::string> arguments) {
    return must_run(bracket_command(std::move(arguments)));
}

std::vector<std::string> oracle_command(const std::string& name) {
    const auto python = environment("BRACKET_ORACLE_PYTHON").value_or("");
    if (python.empty()) SKIP("BRACKET_ORACLE_PYTHON does not name a Python with the packages of tests/environment.yml");
    return {python, "-I", source_tree() / "tests" / "oracles" / (name + ".py")};
}

fs::path oracle(const std::string& name, const std::vector<std::string>& arguments) {
    auto command = oracle_command(name);
    const auto stamp = hash_file(command.back()).hex();
    auto folder = install_prefix() / "oracles" / (name + "-" + hash_of(arguments).hex().substr(0, 8));
    const FileLock lock(folder.string() + ".lock");
    if (fs::exists(folder / stamp)) return folder;
    fs::remove_all(folder);
    fs::create_directories(folder);
    command.push_back(folder);
    command.insert(command.end(), arguments.begin(), arguments.end());
    must_run(command);
    write_file(folder / stamp, "");
    return folder;
}

fs::path tiny_scenario(const TemporaryFolder& folder, const std::string& methods) {
    write_file(
        folder / "scenario.toml",
        std::format("[model]\nname = '{}'\nsource = '{}'\n[data]\npath = '{}'\nlimit = 6\n[views]\ncount = 4\n{}\n",
                    reference("tiny-clip").string(), (source_tree() / "scenarios/shapes-source.safetensors").string(),
                    reference("shapes").string(), methods));
    return folder / "scenario.toml";
}

}  // namespace bracket::test

int main(int count, char** words) {
    try {
        const bracket::TemporaryFolder cache;
        const bracket::test::ScopedVariable own_cache("BRACKET_CACHE", cache.path());
        const bracket::test::ScopedVariable no_user_plugins("BRACKET_PLUGIN_PATH", std::nullopt);
        std::ignore = std::signal(SIGINT, SIG_DFL);  // A shell ignores it in background jobs, and a child would too.
        bracket::compute_on_this_thread_only();
        return Catch::Session().run(count, words);
    } catch (const std::exception& error) {
        std::ignore = std::fputs(error.what(), stderr);
        return 1;
    }
}
