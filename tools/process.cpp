#include "tools/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "sensors/io/files.hpp"
#include "sensors/io/temporary_folder.hpp"

namespace bracket {

std::string output_of(std::vector<std::string> words) {
    const TemporaryFolder folder;
    posix_spawn_file_actions_t files{};
    ::posix_spawn_file_actions_init(&files);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
        ::posix_spawn_file_actions_addopen(&files, stream, (folder / std::to_string(stream)).c_str(),
                                           O_WRONLY | O_CREAT, 0600);
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    pid_t child = 0;
    const int failure = ::posix_spawnp(&child, pointers.front(), &files, nullptr, pointers.data(), environ);
    ::posix_spawn_file_actions_destroy(&files);
    if (failure != 0) throw std::system_error(failure, std::generic_category(), "cannot run " + words.front());
    int status = -1;
    ::waitpid(child, &status, 0);
    if (status != 0)
        throw std::runtime_error(words.front() + " failed: " + read_file(folder / std::to_string(STDERR_FILENO)));
    return read_file(folder / std::to_string(STDOUT_FILENO));
}

}  // namespace bracket
