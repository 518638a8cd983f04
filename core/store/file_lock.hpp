#pragma once

#include <filesystem>

namespace bracket {

/// An exclusive flock, the kind that huggingface_hub takes. It ends with the process, however that ends.
/// If another process has the lock, this says so and waits.
class FileLock {
public:
    explicit FileLock(const std::filesystem::path& file);
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock();

private:
    int descriptor_;
};

}  // namespace bracket
