#include "core/data/photos.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "core/store/progress.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/linear_image.hpp"
#include "sensors/io/raw.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

/// Pictures that cannot be read. Passing over them would score a part of the data as if it were the whole.
bool is_unsupported_picture(const fs::path& file) {
    static const std::set<std::string> extensions{".avif", ".gif", ".heic", ".heif", ".jp2", ".jxl", ".psd"};
    return extensions.contains(extension_of(file));
}

std::optional<bool> first_picture_is_hdr(const fs::path& folder, int depths_left) {
    if (depths_left == 0) return false;
    std::error_code not_a_folder;
    for (const auto& path : std::set<fs::path>(fs::directory_iterator(folder, not_a_folder), {})) {
        if (is_stray(path.filename().native()) || is_depth_name(path)) continue;
        if (is_hdr_file(path) || is_image_name(path)) return is_hdr_file(path);
        if (const auto below = first_picture_is_hdr(path, depths_left - 1)) return below;
    }
    return std::nullopt;
}

Hash with_depth_map(const Hash& content, const fs::path& file) {
    const auto depth = find_depth_map(file);
    return depth ? hash_of(content, hash_file(*depth)) : content;
}

}  // namespace

std::vector<std::string> list_pictures(const FileTree& tree, Also also, bool may_be_empty) {
    std::vector<std::string> pictures;
    std::vector<std::string> others;
    for (auto& name : tree.files()) {
        const auto path = tree.root() / name;
        if (is_depth_name(path)) continue;
        const bool is_hdr = is_hdr_file(path);
        if (is_hdr && also != Also::raw_and_hdr && (also != Also::raw || !is_raw_name(path))) {
            throw InputError(
                std::format("{} is an HDR or RAW file, which takes a simulated camera to see", path.string()));
        }
        if (is_unsupported_picture(path)) {
            throw InputError(
                std::format("{} is in a format that Bracket cannot read; convert it or move it away", path.string()));
        }
        if (is_hdr || is_image_name(path)) {
            pictures.push_back(std::move(name));
        } else if (name.find('/') != std::string::npos) {  // Those at the top are read-me files and the like.
            others.push_back(std::move(name));
        }
    }
    if (!others.empty()) {
        tell(std::format("note: passed over {} files that are not named as pictures, such as {}", others.size(),
                         (tree.root() / others.front()).string()));
    }
    if (pictures.empty() && !may_be_empty)
        throw InputError(std::format("{} holds no photographs", tree.root().string()));
    return pictures;
}

std::vector<Photo> list_photos(const FileTree& tree) {
    std::vector<Photo> photos;
    for (const auto& name : list_pictures(tree)) photos.push_back({.id = name, .file = tree.root() / name});
    return photos;
}

bool starts_with_hdr(const fs::path& folder) { return first_picture_is_hdr(folder, 16).value_or(false); }

void hash_photos(const FileTree& tree, std::vector<Photo>& photos) {
    std::vector<std::string> names(photos.size());
    std::ranges::transform(photos, names.begin(), &Photo::id);
    for (std::size_t index = 0; const auto& content : tree.hashes(names)) {
        auto& photo = photos[index++];
        photo.content = with_depth_map(content, photo.file);
    }
}

Hash hash_photo(const fs::path& file) { return with_depth_map(hash_file(file), file); }

void refuse_changed(const fs::path& file, const Hash& then, const Hash& now) {
    if (then != now) throw InputError(std::format("{} changed during the run; start it again", file.string()));
}

}  // namespace bracket
