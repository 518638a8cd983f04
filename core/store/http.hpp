#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>

namespace bracket {

/// The server could not be reached, or broke off. Trying again may help.
class NetworkError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct HttpRequest {
    std::string url;
    std::string bearer_token;  ///< dropped if a redirect leaves the host
    long silence_limit_s = 10;
};

struct HttpResponse {
    long status = 0;
    std::map<std::string, std::string> headers;  ///< by lower-case name
    std::string redirect_url;                    ///< absolute, or empty

    /// Empty if there is no such header.
    [[nodiscard]] std::string header(const std::string& name) const;
};

/// Does not follow redirects.
HttpResponse http_head(const HttpRequest& request);

/// Fetches the rest of `file`, which may be absent or partial, and shows progress. An error's body is not written.
HttpResponse http_resume(const HttpRequest& request, const std::filesystem::path& file, std::uint64_t size_bytes,
                         const std::string& label);

/// "host:port" of a URL.
std::string url_authority(const std::string& url);
std::string url_escape(const std::string& text);

}  // namespace bracket
