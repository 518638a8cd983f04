#pragma once

#include <atomic>
#include <memory>

#include "tests/support/support.hpp"

namespace bracket::test {

/// A Hugging Face hub on loopback that serves one folder as one repository. While it exists, HF_ENDPOINT points at it
/// and HF_HOME at an empty folder. As on the real hub, a small file gets a relative 307, and weights a 302 to another
/// host name.
class MockHub {
public:
    MockHub(std::string repository, const fs::path& folder);
    MockHub(const MockHub&) = delete;
    MockHub& operator=(const MockHub&) = delete;
    ~MockHub();

    static constexpr const char* commit = "0123456789abcdef0123456789abcdef01234567";
    [[nodiscard]] fs::path home() const { return home_.path(); }
    [[nodiscard]] fs::path cached_repository() const;

    // Faults, each for so many requests.
    std::atomic<int> cut_weights_in_half = 0;
    std::atomic<int> corrupt_weights = 0;
    std::atomic<int> busy = 0;
    std::atomic<bool> ignore_ranges = false;
    std::atomic<bool> plain_mirror = false;      ///< no redirects
    std::atomic<std::size_t> claimed_bytes = 0;  ///< a false size for large files
    std::atomic<int> refuse_with = 0;            ///< an HTTP status for everything

    // What it has seen.
    std::atomic<int> requests = 0;
    std::atomic<int> requests_with_token = 0;
    std::atomic<int> tokens_sent_to_cdn = 0;
    std::atomic<std::size_t> weight_bytes_sent = 0;

private:
    struct Server;
    std::string repository_;
    TemporaryFolder home_;
    std::unique_ptr<Server> server_;
};

}  // namespace bracket::test
