#include "tests/support/mock_hub.hpp"

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <httplib.h>
#include <openssl/evp.h>

#include <format>
#include <list>
#include <thread>

#include "core/store/mapped_file.hpp"

namespace bracket::test {
namespace {

std::string digest(std::string_view bytes, const EVP_MD* kind) {
    std::string raw(EVP_MD_get_size(kind), '\0');
    EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(raw.data()), nullptr, kind, nullptr);
    return boost::algorithm::hex_lower(raw);
}

struct Served {
    explicit Served(const fs::path& path)
        : file(path),
          is_weights(path.extension() == ".bin" || path.extension() == ".zip" || path.extension() == ".safetensors"),
          etag(is_weights ? digest(file.bytes(), EVP_sha256())
                          : digest(std::format("blob {}", file.bytes().size()) + '\0' + std::string(file.bytes()),
                                   EVP_sha1())) {}
    MappedFile file;
    bool is_weights;
    std::string etag;
};

bool use_one(std::atomic<int>& faults) { return faults.fetch_sub(1) > 0; }

}  // namespace

struct MockHub::Server {
    void answer(MockHub& hub, const httplib::Request& request, httplib::Response& response) {
        ++hub.requests;
        const bool at_cdn = request.path.starts_with("/cdn/");
        if (request.has_header("Authorization")) ++(at_cdn ? hub.tokens_sent_to_cdn : hub.requests_with_token);
        const bool resolving = request.path.starts_with("/" + hub.repository_ + "/resolve/");
        const auto name = fs::path(request.path).filename().string();
        if (hub.refuse_with != 0 || use_one(hub.busy)) {
            response.status = hub.refuse_with != 0 ? hub.refuse_with.load() : 429;
        } else if (!resolving && !at_cdn && !request.path.starts_with("/api/")) {
            response.status = 401;
        } else if (!files.contains(name)) {
            response.status = 404;
            response.set_header("X-Error-Code", "EntryNotFound");
        } else if (resolving && !hub.plain_mirror) {
            redirect(name, hub.claimed_bytes, response);
        } else {
            if (!at_cdn) response.set_header("X-Repo-Commit", commit);
            response.set_header("ETag", at_cdn ? "\"not-a-checksum\"" : "W/\"" + files.at(name).etag + '"');
            if (hub.ignore_ranges) const_cast<httplib::Request&>(request).ranges.clear();
            send(hub, files.at(name), request.method == "GET", response);
        }
    }

    void redirect(const std::string& name, std::size_t least_bytes, httplib::Response& response) const {
        const auto& served = files.at(name);
        if (!served.is_weights) {
            response.set_redirect("/api/resolve-cache/" + name, 307);
            return;
        }
        response.set_header("X-Repo-Commit", commit);
        response.set_header("X-Linked-Etag", '"' + served.etag + '"');
        response.set_header("X-Linked-Size", std::to_string(std::max(served.file.bytes().size(), least_bytes)));
        response.set_redirect(std::format("http://localhost:{}/cdn/{}", port, name), 302);
    }

    static void send(MockHub& hub, const Served& served, bool has_body, httplib::Response& response) {
        const auto bytes = served.file.bytes();
        const bool counts = has_body && served.is_weights;
        const auto end = counts && use_one(hub.cut_weights_in_half) ? bytes.size() / 2 : bytes.size();
        const bool corrupt = counts && use_one(hub.corrupt_weights);
        response.set_content_provider(
            bytes.size(), "application/octet-stream",
            [=, &hub](std::size_t offset, std::size_t, httplib::DataSink& sink) {
                if (offset >= end) return false;
                std::string part(bytes.substr(offset, std::min<std::size_t>(end - offset, 1U << 20U)));
                if (corrupt) part.back() = static_cast<char>(~part.back());
                if (counts) hub.weight_bytes_sent += part.size();
                return sink.write(part.data(), part.size());
            });
    }

    std::map<std::string, Served> files;
    httplib::Server http;
    int port = 0;
    std::thread thread;
    std::list<ScopedVariable> variables;
};

MockHub::MockHub(std::string repository, const fs::path& folder)
    : repository_(std::move(repository)), server_(std::make_unique<Server>()) {
    for (const auto& entry : fs::directory_iterator(folder))
        server_->files.emplace(entry.path().filename(), entry.path());
    server_->http.Get(".*", [this](const httplib::Request& request, httplib::Response& response) {
        server_->answer(*this, request, response);
    });
    server_->port = server_->http.bind_to_any_port("127.0.0.1");
    server_->thread = std::thread([this] { server_->http.listen_after_bind(); });
    server_->http.wait_until_ready();

    for (const char* name : {"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE",
                             "HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN"}) {
        server_->variables.emplace_back(name, std::nullopt);
    }
    server_->variables.emplace_back("no_proxy", "127.0.0.1,localhost");
    server_->variables.emplace_back("HF_HOME", home_.path());
    server_->variables.emplace_back("HF_ENDPOINT", std::format("http://127.0.0.1:{}/", server_->port));
}

MockHub::~MockHub() {
    server_->http.stop();
    server_->thread.join();
}

fs::path MockHub::cached_repository() const {
    return home() / "hub" / ("models--" + boost::replace_all_copy(repository_, "/", "--"));
}

}  // namespace bracket::test
