#include "core/store/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/store/progress.hpp"

namespace bracket {

FileLock::FileLock(const std::filesystem::path& file) {
    std::error_code error;
    std::filesystem::create_directories(file.parent_path(), error);
    descriptor_ = ::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0664);
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot create " + file.string());
    // Some cluster file systems have no locks. There we carry on: a clash can spoil only a download, which its checksum
    // then refuses.
    if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        tell("Waiting for another process, which holds " + file.string());
        ::flock(descriptor_, LOCK_EX);
    }
}

FileLock::~FileLock() { ::close(descriptor_); }

}  // namespace bracket
