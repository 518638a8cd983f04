#include "core/data/photos.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <format>
#include <set>

#include "core/store/parallel.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/image.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

/// Pictures that cannot be read. Passing over them would score a part of the data as if it were the whole.
bool is_unsupported_picture(const fs::path& file) {
    static const std::set<std::string> extensions{".arw", ".avif", ".cr2",  ".cr3",  ".dng", ".exr",
                                                  ".gif", ".hdr",  ".heic", ".heif", ".jxl", ".nef"};
    return extensions.contains(boost::to_lower_copy(file.extension().string()));
}

}  // namespace

std::vector<Photo> list_photos(const fs::path& folder) {
    constexpr int depth_limit = 16;  // Also stops a loop of links.
    std::vector<Photo> photos;
    try {
        for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink);
             entry != end(entry); ++entry) {
            const auto& path = entry->path();
            if (entry.depth() > depth_limit)
                throw InputError(std::format("{} is more than {} folders deep", path.string(), depth_limit));
            if (path.filename().string().starts_with('.') || path.filename() == "__MACOSX") {
                entry.disable_recursion_pending();
            } else if (is_image_name(path) && !entry->is_directory()) {
                photos.push_back({.id = path.lexically_relative(folder).generic_string(), .file = path});
            } else if (is_unsupported_picture(path) || (entry->is_symlink() && !entry->exists())) {
                throw InputError(std::format(
                    "{} is a broken link or in a format that Bracket cannot read; convert it or move it away",
                    path.string()));
            }
        }
    } catch (const fs::filesystem_error& error) {
        throw InputError(std::format("cannot list {}: {}", folder.string(), error.code().message()));
    }
    if (photos.empty()) throw InputError(std::format("{} holds no photographs", folder.string()));
    std::ranges::sort(photos, {}, &Photo::id);
    return photos;
}

void hash_photos(std::vector<Photo>& photos) {
    parallel_for(photos.size(), thread_count(),
                 [&](std::size_t index) { photos[index].content = hash_file(photos[index].file); });
}

}  // namespace bracket
