#include "core/data/class_folders.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "core/data/classes.hpp"
#include "core/data/own_files.hpp"
#include "core/data/photos.hpp"
#include "core/store/progress.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

/// Archives unpack into a folder of their own, and ImageNet has its classes in val/, beside train/.
FileTree descend_to_classes(FileTree tree, const std::string& split) {
    for (int depth = 0; depth < 4; ++depth) {
        const auto folders = tree.folders();
        const auto has = [&](const std::string& name) { return std::ranges::count(folders, name) > 0; };
        const auto is_split = [](const std::string& name) {
            return name == "train" || name == "val" || name == "test";
        };
        if (has(split) && (has("train") || std::ranges::all_of(folders, is_split))) {
            tree = tree.below(split);
            tell("note: reading " + tree.root().string());
        } else if (folders.size() > 1 && std::ranges::all_of(folders, is_split)) {
            throw InputError(std::format("{} holds splits, not classes; give the path of one", tree.root().string()));
        } else if (folders.size() == 1 && !is_wordnet_id(folders[0]) && !tree.below(folders[0]).folders().empty()) {
            tree = tree.below(folders[0]);
        } else {
            break;
        }
    }
    return tree;
}

/// The published sets of plain photographs, by their numbers of classes and pictures.
std::string published_name(const Listing& listing, const std::set<std::string>& classes) {
    const auto folder = boost::to_lower_copy(listing.name);
    const bool numbered = classes.contains("0") && classes.contains("999");
    if (!numbered && !std::ranges::all_of(classes, is_wordnet_id)) return listing.name;
    const auto has_size = [&](std::size_t class_count, std::size_t pictures) {
        return classes.size() == class_count && listing.scenes.size() == pictures;
    };
    // ImageNet-C has ImageNet's size, and V2's two lesser variants have its.
    if (has_size(1000, 50'000) && (boost::contains(folder, "val") || folder == "imagenet")) return "ImageNet";
    if (has_size(1000, 10'000) && numbered && !boost::contains(folder, "threshold") && !boost::contains(folder, "top"))
        return "ImageNet-V2";
    if (has_size(200, 7500)) return "ImageNet-A";
    if (has_size(200, 30'000)) return "ImageNet-R";
    return has_size(1000, 50'889) ? "ImageNet-Sketch" : listing.name;
}

}  // namespace

Listing list_class_folders(const FileTree& tree, const fs::path& manifest, const std::string& split,
                           bool for_simulation) {
    if (for_simulation && tree.is_zipped())
        throw InputError(std::format("the simulator cannot read scenes inside {}; unpack it", tree.root().string()));
    Listing listing{
        .files = manifest.empty() ? descend_to_classes(tree, split) : tree, .lights = {"none"}, .captures = "none"};
    listing.name = folder_name(listing.files.root());
    auto rows = manifest.empty() ? std::vector<ManifestRow>{} : listed_files(tree, manifest);
    if (manifest.empty()) {
        for (auto& name :
             without_raw_twins(list_pictures(listing.files, for_simulation ? Also::raw_and_hdr : Also::nothing))) {
            if (name.find('/') == std::string::npos) {
                throw InputError(std::format(
                    "{} is in no class folder; the layout is CLASS/PHOTO, unless a manifest gives the classes",
                    (listing.files.root() / name).string()));
            }
            rows.push_back({.file = std::move(name)});
        }
    }
    std::set<std::string> classes;
    for (auto& row : rows) {
        place(row, manifest, false);
        classes.insert(row.class_name);
        auto& scene = listing.scenes[row.file] = {.class_name = row.class_name, .photograph = row.file};
        if (!for_simulation) scene.takes["none"] = {{.file = row.file, .is_auto = true}};
    }
    listing.name = published_name(listing, classes);
    // ImageNet-V2's folders are the indices 0 to 999.
    if (classes.size() == 1000 && std::ranges::all_of(std::views::iota(0, 1000), [&](int index) {
            return classes.contains(std::to_string(index));
        })) {
        for (const auto& known : imagenet_classes()) listing.class_ids.push_back(known.id);
    }
    return listing;
}

}  // namespace bracket
