#include "core/data/photos.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "core/store/parallel.hpp"
#include "core/store/progress.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/image.hpp"
#include "sensors/io/linear_image.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

/// Pictures that cannot be read. Passing over them would score a part of the data as if it were the whole.
bool is_unsupported_picture(const fs::path& file) {
    static const std::set<std::string> extensions{".avif", ".gif", ".heic", ".heif", ".jp2", ".jxl", ".psd"};
    return extensions.contains(extension_of(file));
}

constexpr int depth_limit = 16;  // Also stops a loop of links.

bool is_hidden(const fs::path& path) {
    return path.filename().string().starts_with('.') || path.filename() == "__MACOSX";
}

std::optional<bool> first_picture_is_hdr(const fs::path& folder, int depth) {
    if (depth > depth_limit) return false;
    std::error_code not_a_folder;
    for (const auto& path : std::set<fs::path>(fs::directory_iterator(folder, not_a_folder), {})) {
        if (is_hidden(path) || is_depth_name(path)) continue;
        if (is_hdr_file(path) || is_image_name(path)) return is_hdr_file(path);
        if (const auto below = first_picture_is_hdr(path, depth + 1)) return below;
    }
    return std::nullopt;
}

}  // namespace

std::vector<Photo> list_photos(const fs::path& folder, bool with_hdr) {
    std::vector<Photo> photos;
    std::set<fs::path> others;
    try {
        for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink);
             entry != end(entry); ++entry) {
            const auto& path = entry->path();
            if (entry.depth() > depth_limit)
                throw InputError(std::format("{} is more than {} folders deep", path.string(), depth_limit));
            if (is_hidden(path) || is_depth_name(path)) {
                entry.disable_recursion_pending();
            } else if (is_hdr_file(path) && !with_hdr) {
                throw InputError(
                    std::format("{} is an HDR or RAW file, which takes a simulated camera to see", path.string()));
            } else if ((is_image_name(path) || is_hdr_file(path)) && !entry->is_directory()) {
                photos.push_back({.id = path.lexically_relative(folder).generic_string(), .file = path});
            } else if (is_unsupported_picture(path) || (entry->is_symlink() && !entry->exists())) {
                throw InputError(std::format(
                    "{} is a broken link or in a format that Bracket cannot read; convert it or move it away",
                    path.string()));
            } else if (!entry->is_directory() && extension_of(path) != ".db" && extension_of(path) != ".ini") {
                others.insert(path);
            }
        }
    } catch (const fs::filesystem_error& error) {
        throw InputError(std::format("cannot list {}: {}", folder.string(), error.code().message()));
    }
    if (!others.empty())
        tell(std::format("note: passed over {} files that are not named as pictures, such as {}", others.size(),
                         others.begin()->string()));
    if (photos.empty()) throw InputError(std::format("{} holds no photographs", folder.string()));
    std::ranges::sort(photos, {}, &Photo::id);
    return photos;
}

bool starts_with_hdr(const fs::path& folder) { return first_picture_is_hdr(folder, 0).value_or(false); }

void hash_photos(std::vector<Photo>& photos) {
    parallel_for(photos.size(), thread_count(), [&](std::size_t index) {
        auto& photo = photos[index];
        photo.content = hash_file(photo.file);
        if (const auto depth = find_depth_map(photo.file)) photo.content = hash_of(photo.content, hash_file(*depth));
    });
}

}  // namespace bracket
