#include "core/store/file_tree.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <format>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "core/store/parallel.hpp"
#include "core/store/progress.hpp"
#include "core/store/shelf.hpp"
#include "core/store/zip_file.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/image.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

constexpr int depth_limit = 16;  // Also stops a loop of links.

/// The file that the path is, or leads through. A download may be a link to a blob, so it is known by its own name.
fs::path zip_on_the_way(const fs::path& root) {
    std::error_code absent;
    for (auto path = root; path.has_relative_path(); path = path.parent_path()) {
        if (extension_of(path) == ".zip" && fs::is_regular_file(path, absent)) return path;
    }
    return {};
}

/// Changes whenever the file does. A file that was written just now could change again within one tick of its clock.
std::optional<Hash> stamp_of(const fs::path& file) {
    constexpr int settled_after_s = 2;
    struct stat facts{};
    if (::stat(file.c_str(), &facts) != 0 || facts.st_ctim.tv_sec + settled_after_s >= std::time(nullptr))
        return std::nullopt;
    return hash_of(facts.st_ino, facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec,
                   facts.st_ctim.tv_nsec);
}

}  // namespace

bool is_stray(std::string_view name) {
    return name.starts_with('.') || name == "__MACOSX" || name == "Thumbs.db" || name == "desktop.ini" ||
           name == "@eaDir";
}

class FileTree::Zip {
public:
    explicit Zip(const fs::path& file) : stamp(stamp_of(file)), file_(file) {
        for (auto& member : file_.members()) {
            auto name = std::exchange(member.name, {});
            std::ranges::replace(name, '\\', '/');  // As some Windows programs write them.
            while (name.starts_with("./")) name.erase(0, 2);
            const auto is_stray_step = [](auto step) { return is_stray({step.begin(), step.end()}); };
            if (!name.empty() && !name.ends_with('/') &&
                std::ranges::none_of(std::views::split(name, '/'), is_stray_step))
                members.emplace(std::move(name), member);
        }
    }

    [[nodiscard]] std::optional<std::string> read(const std::string& name) const {
        const auto found = members.find(name);
        if (found == members.end() || found->second.bytes > picture_limit_bytes) return std::nullopt;
        std::string bytes(found->second.bytes, '\0');
        return file_.read(found->second, bytes.data()) ? std::optional(std::move(bytes)) : std::nullopt;
    }

    [[nodiscard]] auto members_below(const std::string& prefix) const {
        const auto end = prefix.empty() ? members.end() : members.lower_bound(prefix + "\xFF");
        return std::ranges::subrange(members.lower_bound(prefix), end) | std::views::keys;
    }

    std::map<std::string, ZipFile::Member> members;
    std::optional<Hash> stamp;

private:
    ZipFile file_;
};

FileTree::FileTree(fs::path root) : root_(std::move(root)) {
    if (const auto file = zip_on_the_way(root_); !file.empty()) {
        zip_ = std::make_shared<Zip>(file);
        for (const auto& step : root_.lexically_relative(file)) {
            if (!step.empty() && step != ".") prefix_ += step.string() + '/';
        }
    }
    std::error_code absent;
    if (zip_ ? zip_->members_below(prefix_).empty() : !fs::is_directory(root_, absent))
        throw InputError(std::format("cannot list {}: there is no such folder or zip", root_.string()));
}

bool FileTree::exists(const fs::path& root) { return !zip_on_the_way(root).empty() || fs::is_directory(root); }

FileTree FileTree::below(const std::string& folder) const {
    auto tree = *this;
    tree.root_ /= folder;
    tree.prefix_ += folder + '/';
    return tree;
}

std::vector<std::string> FileTree::folders() const {
    std::set<std::string> names;
    if (zip_) {
        for (const auto& name : zip_->members_below(prefix_)) {
            const auto end = name.find('/', prefix_.size());
            if (end != std::string::npos) names.insert(name.substr(prefix_.size(), end - prefix_.size()));
        }
    } else {
        std::error_code unreadable;  // `files` reports that.
        for (const auto& entry : fs::directory_iterator(root_, unreadable)) {
            if (entry.is_directory(unreadable) && !is_stray(entry.path().filename().native()))
                names.insert(entry.path().filename());
        }
    }
    return {names.begin(), names.end()};
}

std::vector<std::string> FileTree::files() const {
    std::vector<std::string> names;
    if (zip_) {
        for (const auto& name : zip_->members_below(prefix_)) names.push_back(name.substr(prefix_.size()));
        return names;
    }
    const auto root_length = (root_ / "").native().size();
    try {
        for (fs::recursive_directory_iterator entry(root_, fs::directory_options::follow_directory_symlink);
             entry != end(entry); ++entry) {
            const auto& path = entry->path();
            if (entry.depth() > depth_limit)
                throw InputError(std::format("{} is more than {} folders deep", path.string(), depth_limit));
            if (is_stray(path.filename().native())) {
                entry.disable_recursion_pending();
            } else if (entry->is_symlink() && !entry->exists()) {
                throw InputError(std::format("{} is a broken link; mend it or move it away", path.string()));
            } else if (!entry->is_directory()) {
                names.push_back(path.native().substr(root_length));
            }
        }
    } catch (const fs::filesystem_error& error) {
        throw InputError(std::format("cannot list {}: {}", root_.string(), error.code().message()));
    }
    std::ranges::sort(names);
    return names;
}

bool FileTree::has_file(const std::string& name) const {
    std::error_code absent;
    return zip_ ? zip_->members.contains(prefix_ + name) : fs::is_regular_file(root_ / name, absent);
}

std::string FileTree::read(const std::string& name) const {
    if (!zip_) return read_file(root_ / name, picture_limit_bytes);
    if (auto bytes = zip_->read(prefix_ + name)) return std::move(*bytes);
    throw InputError(std::format("{} is damaged, encrypted or over 1 GiB", (root_ / name).string()));
}

std::vector<Hash> FileTree::hashes(const std::vector<std::string>& names) const {
    Shelf shelf("hashes", hash_of(fs::absolute(root_).lexically_normal().string()));
    std::vector<Hash> contents(names.size());
    std::vector<std::pair<std::size_t, std::optional<Hash>>> unknown;
    for (std::size_t index = 0; index < names.size(); ++index) {
        const auto stamp = zip_ ? zip_->stamp : stamp_of(root_ / names[index]);
        const auto key = stamp ? std::optional(hash_of(*stamp, names[index])) : std::nullopt;
        if (const auto* known = key ? shelf.find(*key) : nullptr) {
            std::memcpy(&contents[index], known->data(), sizeof(Hash));
        } else {
            unknown.emplace_back(index, key);
        }
    }
    constexpr std::size_t worth_telling = 2000;
    std::optional<Progress> progress;
    if (unknown.size() > worth_telling) progress.emplace("Reading the data", "files", std::ssize(unknown));
    parallel_for(unknown.size(), thread_count(), [&](std::size_t item) {
        const auto index = unknown[item].first;
        contents[index] = zip_ ? hash_bytes(read(names[index])) : hash_file(root_ / names[index]);
        if (progress) progress->advance();
    });
    for (const auto& [index, key] : unknown) {
        if (key) shelf.put(*key, {reinterpret_cast<const char*>(&contents[index]), sizeof(Hash)});
    }
    shelf.save();
    return contents;
}

}  // namespace bracket
