#include "tests/support/support.hpp"

#include <catch2/catch_session.hpp>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <format>

#include "core/model/backend.hpp"
#include "core/store/file_lock.hpp"
#include "core/store/shelf.hpp"

namespace bracket::test {
namespace {

void set_variable(const std::string& name, const std::optional<std::string>& value) {
    value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
}

std::vector<std::string> with_bracket(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), install_prefix() / "bin" / "bracket");
    return arguments;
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

Finished run_program(const std::vector<std::string>& words) {
    const TemporaryFolder folder;
    posix_spawn_file_actions_t files{};
    ::posix_spawn_file_actions_init(&files);
    ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (folder / "out").c_str(), O_WRONLY | O_CREAT, 0600);
    ::posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (folder / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    auto owned = words;
    std::vector<char*> pointers(owned.size() + 1);
    std::ranges::transform(owned, pointers.begin(), [](std::string& word) { return word.data(); });
    pid_t child = 0;
    const int failure = ::posix_spawnp(&child, pointers.front(), &files, nullptr, pointers.data(), environ);
    ::posix_spawn_file_actions_destroy(&files);
    if (failure != 0) throw std::system_error(failure, std::generic_category(), words.front());
    int status = 0;
    ::waitpid(child, &status, 0);
    return {.code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            .out = read_file(folder / "out"),
            .err = read_file(folder / "err")};
}

Finished run_bracket(std::vector<std::string> arguments) { return run_program(with_bracket(std::move(arguments))); }

Finished must_run(const std::vector<std::string>& words) {
    auto finished = run_program(words);
    INFO(join(words, " ") << '\n' << finished.out << finished.err);
    REQUIRE(finished.code == 0);
    return finished;
}

Finished must_run_bracket(std::vector<std::string> arguments) { return must_run(with_bracket(std::move(arguments))); }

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
        bracket::compute_on_this_thread_only();
        return Catch::Session().run(count, words);
    } catch (const std::exception& error) {
        std::ignore = std::fputs(error.what(), stderr);
        return 1;
    }
}
