#include "core/store/process.hpp"

#include <boost/algorithm/string.hpp>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "sensors/io/files.hpp"

namespace bracket {

Process::Process(std::vector<std::string> words) {
    posix_spawn_file_actions_t files{};
    ::posix_spawn_file_actions_init(&files);
    ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (folder_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
    ::posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (folder_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    const int failure = ::posix_spawnp(&id_, pointers.front(), &files, nullptr, pointers.data(), environ);
    ::posix_spawn_file_actions_destroy(&files);
    if (failure != 0) throw std::system_error(failure, std::generic_category(), "cannot run " + words.front());
}

std::string Process::errors_so_far() const { return read_file(folder_ / "err"); }

Finished Process::wait() const {
    int status = -1;
    ::waitpid(id_, &status, 0);
    return {.code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            .out = read_file(folder_ / "out"),
            .err = errors_so_far()};
}

std::string output_of(const std::vector<std::string>& words) {
    auto finished = Process(words).wait();
    if (finished.code != 0) throw std::runtime_error(words.front() + " failed: " + finished.err);
    return std::move(finished.out);
}

std::string for_shell(const std::string& word) {
    const bool is_plain = !word.empty() && boost::all(word, boost::is_alnum() || boost::is_any_of("/._-+"));
    return is_plain ? word : '\'' + boost::replace_all_copy(word, "'", R"('\'')") + '\'';
}

}  // namespace bracket
