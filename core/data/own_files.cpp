#include "core/data/own_files.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "core/data/text.hpp"
#include "core/store/progress.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/image.hpp"
#include "sensors/io/raw.hpp"

namespace bracket {
namespace fs = std::filesystem;

std::vector<std::string> folders_on(const std::string& file) {
    std::vector<std::string> steps;
    boost::split(steps, composed(file), boost::is_any_of("/")).pop_back();
    return steps;
}

std::vector<ManifestRow> listed_files(const FileTree& tree, const fs::path& manifest) {
    auto rows = read_manifest(manifest);
    std::map<std::string, std::string> unlisted;
    for (const auto& name : tree.files()) {
        if (is_image_name(name) || is_raw_name(name)) unlisted.emplace(composed(name), name);
    }
    std::set<std::string> seen;
    for (auto& row : rows) {
        const auto typed = fs::path(row.file).lexically_normal();
        row.file = typed.is_absolute() ? typed.lexically_relative(fs::absolute(tree.root()).lexically_normal()) : typed;
        if (auto found = unlisted.extract(composed(row.file))) row.file = found.mapped();
        const bool is_new = seen.insert(composed(row.file)).second;
        if (!is_new || !tree.has_file(row.file)) {
            throw InputError(std::format("{}:{}: {} {}", manifest.string(), row.line, (tree.root() / row.file).string(),
                                         is_new ? "is not there" : "is listed twice"));
        }
    }
    if (!unlisted.empty()) {
        tell(std::format("note: {} does not list {} pictures, such as {}", manifest.string(), unlisted.size(),
                         unlisted.begin()->second));
    }
    std::ranges::sort(rows, {}, &ManifestRow::file);
    return rows;
}

std::vector<std::string> without_raw_twins(std::vector<std::string> names) {
    std::set<fs::path> developed;
    for (const auto& name : names) {
        if (!is_raw_name(name)) developed.insert(fs::path(name).replace_extension());
    }
    const auto twins = std::erase_if(names, [&](const std::string& name) {
        return is_raw_name(name) && developed.contains(fs::path(name).replace_extension());
    });
    if (twins > 0)
        tell(std::format("note: {} RAW files have a developed picture of the same name, which is used", twins));
    return names;
}

void place(ManifestRow& row, const fs::path& manifest, bool needs_scene) {
    const auto folders = folders_on(row.file);
    if (row.light.empty()) row.light = row.scene.empty() && folders.size() == 3 ? folders[2] : "default";
    if (row.class_name.empty() && !folders.empty()) row.class_name = folders[0];
    if (row.scene.empty() && folders.size() > 1) row.scene = folders[1];
    if (row.class_name.empty() || (needs_scene && row.scene.empty())) {
        throw InputError(std::format("{}:{}: {} needs a {}", manifest.string(), row.line, row.file,
                                     row.class_name.empty() ? "class" : "scene"));
    }
}

}  // namespace bracket
