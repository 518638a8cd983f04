#include "core/store/http.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <curl/curl.h>

#include <cerrno>
#include <format>
#include <fstream>
#include <memory>

#include "core/store/environment.hpp"
#include "core/store/progress.hpp"

namespace bracket {
namespace {

using Curl = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

Curl open(const HttpRequest& request) {
    Curl curl(curl_easy_init(), curl_easy_cleanup);
    curl_easy_setopt(curl.get(), CURLOPT_URL, request.url.c_str());
    curl_easy_setopt(curl.get(), CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl.get(), CURLOPT_USERAGENT, "bracket");
    curl_easy_setopt(curl.get(), CURLOPT_ACCEPT_ENCODING, "identity");
    curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, request.silence_limit_s);
    curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, request.silence_limit_s);
    if (!request.bearer_token.empty()) {
        curl_easy_setopt(curl.get(), CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl.get(), CURLOPT_XOAUTH2_BEARER, request.bearer_token.c_str());
    }
    // The curl command reads these variables, but the library does not.
    for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
        if (const auto bundle = environment(variable)) curl_easy_setopt(curl.get(), CURLOPT_CAINFO, bundle->c_str());
    }
    return curl;
}

long status_of(CURL* curl) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

HttpResponse response_of(CURL* curl, CURLcode outcome) {
    if (outcome != CURLE_OK) throw NetworkError(curl_easy_strerror(outcome));
    HttpResponse response{.status = status_of(curl)};
    for (curl_header* header = nullptr; (header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header)) != nullptr;) {
        response.headers[boost::to_lower_copy(std::string(header->name))] = header->value;
    }
    const char* redirect = nullptr;
    curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &redirect);
    if (redirect != nullptr) response.redirect_url = redirect;
    return response;
}

constexpr std::uint64_t megabyte = 1'000'000;

struct Transfer {
    CURL* curl;
    std::filesystem::path file;
    std::uint64_t have_bytes;
    std::uint64_t size_bytes;
    Progress progress;
    std::ofstream out;

    static std::size_t receive(char* data, std::size_t /*one*/, std::size_t count, void* self) {
        auto& transfer = *static_cast<Transfer*>(self);
        const long status = status_of(transfer.curl);
        if (status != 200 && status != 206) return count;
        if (!transfer.out.is_open()) {
            if (status == 200) transfer.have_bytes = 0;  // The server ignored the range, and is sending everything.
            transfer.out.open(transfer.file, std::ios::binary | (status == 200 ? std::ios::trunc : std::ios::app));
        }
        transfer.have_bytes += count;
        if (transfer.have_bytes > transfer.size_bytes) return 0;
        transfer.progress.set(static_cast<std::int64_t>(transfer.have_bytes / megabyte));
        return transfer.out.write(data, static_cast<std::streamsize>(count)).flush() ? count : 0;
    }
};

}  // namespace

std::string HttpResponse::header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
}

HttpResponse http_head(const HttpRequest& request) {
    const auto curl = open(request);
    curl_easy_setopt(curl.get(), CURLOPT_NOBODY, 1L);
    return response_of(curl.get(), curl_easy_perform(curl.get()));
}

HttpResponse http_resume(const HttpRequest& request, const std::filesystem::path& file, std::uint64_t size_bytes,
                         const std::string& label) {
    const auto have_bytes = std::filesystem::exists(file) ? std::filesystem::file_size(file) : 0;
    const auto curl = open(request);
    Transfer transfer{.curl = curl.get(),
                      .file = file,
                      .have_bytes = have_bytes,
                      .size_bytes = size_bytes,
                      .progress = {label, "MB", static_cast<std::int64_t>(size_bytes / megabyte),
                                   static_cast<std::int64_t>(have_bytes / megabyte)}};
    if (have_bytes > 0) curl_easy_setopt(curl.get(), CURLOPT_RANGE, std::format("{}-", have_bytes).c_str());
    curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, &Transfer::receive);
    curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &transfer);
    const auto outcome = curl_easy_perform(curl.get());
    if (!transfer.out) throw std::runtime_error(std::format("cannot write {}; is the disk full?", file.string()));
    return response_of(curl.get(), outcome);
}

std::string url_authority(const std::string& url) {
    const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
    curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0);
    const auto part = [&](CURLUPart which) {
        char* text = nullptr;
        curl_url_get(parsed.get(), which, &text, CURLU_DEFAULT_PORT);
        const CurlText owned(text, curl_free);
        return std::string(owned ? owned.get() : "");
    };
    return part(CURLUPART_HOST) + ":" + part(CURLUPART_PORT);
}

std::string url_escape(const std::string& text) {
    return CurlText(curl_easy_escape(nullptr, text.c_str(), static_cast<int>(text.size())), curl_free).get();
}

}  // namespace bracket
