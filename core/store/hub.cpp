#include "core/store/hub.hpp"

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string.hpp>
#include <openssl/evp.h>

#include <algorithm>
#include <format>
#include <optional>
#include <thread>

#include "core/store/environment.hpp"
#include "core/store/file_lock.hpp"
#include "core/store/http.hpp"
#include "core/store/mapped_file.hpp"
#include "core/store/progress.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

constexpr int attempts = 5;
constexpr const char* datasets = "datasets/";  // Before a repository's name, in URLs and in this file.

/// The first of these variables that is set.
std::optional<std::string> first_set(std::initializer_list<const char*> names) {
    for (const char* name : names) {
        if (auto value = environment(name)) return value;
    }
    return std::nullopt;
}

bool is_true(const std::optional<std::string>& value) {
    const auto word = boost::to_upper_copy(value.value_or(""));
    return word == "1" || word == "ON" || word == "YES" || word == "TRUE";
}

fs::path hub_home() { return resolve_path(environment("HF_HOME").value_or(user_cache_folder() / "huggingface")); }
fs::path hub_cache() {
    return resolve_path(first_set({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}).value_or(hub_home() / "hub"));
}
bool offline() { return is_true(first_set({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"})); }
std::string endpoint() {
    return boost::trim_right_copy_if(environment("HF_ENDPOINT").value_or("https://huggingface.co"),
                                     boost::is_any_of("/"));
}

std::string token() {
    if (is_true(environment("HF_HUB_DISABLE_IMPLICIT_TOKEN"))) return {};
    if (const auto given = first_set({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"})) return boost::trim_copy(*given);
    const auto file = resolve_path(environment("HF_TOKEN_PATH").value_or(hub_home() / "token"));
    return fs::is_regular_file(file) ? boost::trim_copy(read_file(file)) : "";
}

bool is_hub(const std::string& url) {
    const auto authority = url_authority(url);
    return authority == url_authority(endpoint()) || authority == "huggingface.co:443" || authority == "hf.co:443";
}

HttpRequest request_for(const std::string& url, const char* timeout_variable) {
    const long typed_s = std::strtol(environment(timeout_variable).value_or("10").c_str(), nullptr, 10);
    return {.url = url, .bearer_token = is_hub(url) ? token() : "", .silence_limit_s = std::clamp(typed_s, 1L, 600L)};
}

bool is_hex(const std::string& text, std::size_t digits) {
    return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

/// Whether each part between slashes is a plain name, and so safe in a path and a URL.
bool is_plain_path(const std::string& text) {
    std::vector<std::string> parts;
    return std::ranges::all_of(boost::split(parts, text, boost::is_any_of("/")), [](const std::string& part) {
        return !part.empty() && part.front() != '.' && boost::all(part, boost::is_alnum() || boost::is_any_of("._-"));
    });
}

fs::path repository_folder_name(const std::string& repository) {
    return boost::replace_all_copy(repository.starts_with(datasets) && std::ranges::count(repository, '/') == 2
                                       ? repository
                                       : "models/" + repository,
                                   "/", "--");
}

/// The server is there but cannot answer now.
struct Busy : NetworkError {
    explicit Busy(const HttpResponse& response)
        : NetworkError(std::format("HTTP status {}", response.status)),
          wait_s(std::clamp(std::strtol(response.header("retry-after").c_str(), nullptr, 10), 0L, 300L)) {}
    long wait_s;
};

void refuse_errors(const HttpResponse& response, const std::string& repository) {
    if (response.status < 400) return;
    if (response.status == 408 || response.status == 429 || response.status >= 500) throw Busy(response);
    throw InputError(
        std::format("{} refused '{}' (HTTP status {}). Check the spelling, set HF_TOKEN if it is private or gated, "
                    "or name a folder that holds a copy.",
                    endpoint(), repository, response.status));
}

template <typename Try>
auto with_retries(int tries, Try try_once) {
    for (int attempt = 1;; ++attempt) {
        try {
            return try_once();
        } catch (const NetworkError& error) {
            if (attempt >= tries) throw;
            const auto* busy = dynamic_cast<const Busy*>(&error);
            const long wait_s = std::max(1L << (attempt - 1), busy != nullptr ? busy->wait_s : 0);
            tell(std::format("{}: {}; trying again in {} s", endpoint(), error.what(), wait_s));
            std::this_thread::sleep_for(std::chrono::seconds(wait_s));
        }
    }
}

struct RemoteFile {
    std::string url;
    std::string commit;
    std::string etag;
    std::uint64_t size_bytes = 0;
};

/// Asks the hub about a file. A large file's facts are on the redirect that leaves the hub.
std::optional<RemoteFile> look_up(const std::string& repository, const std::string& revision, const std::string& file) {
    auto url = std::format("{}/{}/resolve/{}/{}", endpoint(), repository, url_escape(revision), file);
    auto response = http_head(request_for(url, "HF_HUB_ETAG_TIMEOUT"));
    for (int hop = 0; hop < 10 && !response.redirect_url.empty() && is_hub(response.redirect_url); ++hop) {
        url = response.redirect_url;
        response = http_head(request_for(url, "HF_HUB_ETAG_TIMEOUT"));
    }
    if (response.status == 404) return std::nullopt;
    refuse_errors(response, repository);

    const auto linked_or = [&](const std::string& linked, const std::string& plain) {
        return response.header(response.headers.contains(linked) ? linked : plain);
    };
    // The download starts from the hub's URL again, because a CDN's signed one may expire between attempts.
    RemoteFile remote{.url = url,
                      .commit = response.header("x-repo-commit"),
                      .etag = boost::trim_copy_if(linked_or("x-linked-etag", "etag"), boost::is_any_of("W/\"")),
                      .size_bytes = std::strtoull(linked_or("x-linked-size", "content-length").c_str(), nullptr, 10)};
    if (!is_hex(remote.commit, 40) || (!is_hex(remote.etag, 40) && !is_hex(remote.etag, 64)) ||
        remote.size_bytes == 0) {
        throw NetworkError("the answer for " + file + " lacks a valid commit, checksum or size");
    }
    return remote;
}

/// An etag is the file's SHA-256, or for a small file its SHA-1 as a git blob.
bool matches_etag(const fs::path& file, const std::string& etag) {
    const MappedFile mapped(file);
    const bool git_blob = etag.size() == 40;
    const auto header = git_blob ? std::format("blob {}", mapped.bytes().size()) + '\0' : "";
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    EVP_DigestInit(context.get(), git_blob ? EVP_sha1() : EVP_sha256());
    EVP_DigestUpdate(context.get(), header.data(), header.size());
    EVP_DigestUpdate(context.get(), mapped.bytes().data(), mapped.bytes().size());
    std::string digest(etag.size() / 2, '\0');
    EVP_DigestFinal(context.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
    return boost::algorithm::hex_lower(digest) == etag;
}

void download_blob(const RemoteFile& remote, const std::string& repository, const std::string& file,
                   const fs::path& blob) {
    const fs::path partial = blob.string() + ".incomplete";
    fs::create_directories(blob.parent_path());
    const auto have_bytes = [&] { return fs::exists(partial) ? fs::file_size(partial) : 0; };
    if (const auto free_bytes = fs::space(blob.parent_path()).available;
        have_bytes() + free_bytes < remote.size_bytes) {
        throw std::runtime_error(std::format(
            "{} needs {:.1f} GB more, and {} has {:.1f} GB free; make room, or set HF_HOME to a larger disk", file,
            static_cast<double>(remote.size_bytes - have_bytes()) / 1e9, hub_cache().string(),
            static_cast<double>(free_bytes) / 1e9));
    }
    with_retries(attempts, [&] {
        while (have_bytes() < remote.size_bytes) {
            const auto bytes_before = have_bytes();
            try {
                refuse_errors(http_resume(request_for(remote.url, "HF_HUB_DOWNLOAD_TIMEOUT"), partial,
                                          remote.size_bytes, std::format("Downloading {}/{}", repository, file)),
                              repository);
                if (have_bytes() < remote.size_bytes) throw NetworkError(file + " was cut short");
            } catch (const NetworkError&) {
                // A download of hours may break many times. Only a break that gained little counts as an attempt.
                constexpr std::uint64_t fair_gain_bytes = 10'000'000;
                if (have_bytes() < bytes_before + fair_gain_bytes) throw;
            }
        }
        if (!matches_etag(partial, remote.etag)) {
            fs::remove(partial);
            throw NetworkError(file + " does not match its checksum");
        }
    });
    fs::rename(partial, blob);
}

void fetch(const RemoteFile& remote, const std::string& repository, const std::string& file, const fs::path& snapshot) {
    const FileLock lock(hub_cache() / ".locks" / repository_folder_name(repository) / (remote.etag + ".lock"));
    if (fs::exists(snapshot / file)) return;
    const auto blob = hub_cache() / repository_folder_name(repository) / "blobs" / remote.etag;
    if (!fs::exists(blob)) download_blob(remote, repository, file, blob);
    replace_file(snapshot / file,
                 [&](const fs::path& link) { fs::create_symlink("../../blobs/" + remote.etag, link); });
}

[[noreturn]] void fail_to_download(const std::string& repository, const NetworkError& error) {
    throw std::runtime_error(std::format("cannot download '{}' from {}: {}. The same command will resume.", repository,
                                         endpoint(), error.what()));
}

}  // namespace

ModelFiles::ModelFiles(const std::string& name, const std::string& revision, const fs::path& base)
    : folder_(resolve_path(name, base)) {
    if (fs::is_directory(folder_)) return;
    if (!is_plain_path(name) || std::ranges::count(name, '/') != 1) {
        throw InputError(std::format("{} is not a folder, and '{}' is not a Hugging Face name like owner/model",
                                     folder_.string(), name));
    }
    if (!is_plain_path(revision)) throw InputError(std::format("'{}' is not a branch, tag or commit", revision));
    repository_ = name;
    find_snapshot(revision);
}

void ModelFiles::find_snapshot(const std::string& revision) {
    const auto root = hub_cache() / repository_folder_name(repository_);
    const auto reference = root / "refs" / revision;
    const bool pinned = is_hex(revision, 40);
    const auto known_commit = fs::is_regular_file(reference) ? boost::trim_copy(read_file(reference)) : revision;
    folder_ = root / "snapshots" / known_commit;
    const bool cached = is_hex(known_commit, 40) && fs::exists(folder_ / "config.json");
    if (cached && (pinned || offline())) return;
    if (offline()) {
        throw InputError(std::format("'{}' is not in {}, and HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE forbids a download",
                                     repository_, hub_cache().string()));
    }
    try {
        const auto config =
            with_retries(cached ? 1 : attempts, [&] { return look_up(repository_, revision, "config.json"); });
        if (!config) {
            throw InputError(std::format("{} has no model '{}' with a config.json at revision '{}'", endpoint(),
                                         repository_, revision));
        }
        const auto snapshot = root / "snapshots" / config->commit;
        if (!fs::exists(snapshot / "config.json")) fetch(*config, repository_, "config.json", snapshot);
        if (config->commit != known_commit) write_file(reference, config->commit);
        folder_ = snapshot;
    } catch (const NetworkError& error) {
        if (!cached) fail_to_download(repository_, error);
        tell(std::format("{}: {}; using the cached copy of {}", endpoint(), error.what(), repository_));
    } catch (const InputError& error) {
        if (!cached) throw;
        tell(std::format("Using the cached copy, because {}", error.what()));
    }
}

std::optional<fs::path> cached_dataset_file(const std::string& repository, const std::string& file) {
    const auto root = hub_cache() / repository_folder_name(datasets + repository);
    if (!fs::is_regular_file(root / "refs/main")) return std::nullopt;
    const auto path = root / "snapshots" / boost::trim_copy(read_file(root / "refs/main")) / file;
    return fs::exists(path) ? std::optional(path) : std::nullopt;
}

fs::path fetch_dataset_file(const std::string& repository, const std::string& file) {
    if (auto path = cached_dataset_file(repository, file)) return *path;
    if (offline())
        throw InputError(std::format("HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE forbids a download of {}", file));
    const auto name = datasets + repository;
    try {
        const auto remote = with_retries(attempts, [&] { return look_up(name, "main", file); });
        if (!remote) throw InputError(std::format("{} has no {} in '{}'", endpoint(), file, name));
        const auto root = hub_cache() / repository_folder_name(name);
        fetch(*remote, name, file, root / "snapshots" / remote->commit);
        write_file(root / "refs/main", remote->commit);
        return root / "snapshots" / remote->commit / file;
    } catch (const NetworkError& error) {
        fail_to_download(name, error);
    }
}

fs::path ModelFiles::get(const std::vector<std::string>& alternatives) const {
    for (const auto& file : alternatives) {
        if (fs::exists(folder_ / file)) return folder_ / file;
    }
    if (repository_.empty() || offline()) {
        throw InputError(std::format("{} has no {}{}", folder_.string(), join(alternatives, " or "),
                                     repository_.empty() ? "" : ", and HF_HUB_OFFLINE forbids a download"));
    }
    try {
        for (const auto& file : alternatives) {
            if (const auto remote =
                    with_retries(attempts, [&] { return look_up(repository_, folder_.filename(), file); })) {
                fetch(*remote, repository_, file, folder_);
                return folder_ / file;
            }
        }
    } catch (const NetworkError& error) {
        fail_to_download(repository_, error);
    }
    throw InputError(std::format("the model '{}' has no {}", repository_, join(alternatives, " or ")));
}

}  // namespace bracket
