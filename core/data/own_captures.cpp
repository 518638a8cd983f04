#include "core/data/own_captures.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "core/data/classes.hpp"
#include "core/data/manifest.hpp"
#include "core/data/photos.hpp"
#include "core/data/text.hpp"
#include "core/store/progress.hpp"
#include "sensors/base/error.hpp"
#include "sensors/camera/exposure_grid.hpp"
#include "sensors/io/exif.hpp"
#include "sensors/io/raw.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

std::vector<std::string> folders_on(const std::string& file) {
    std::vector<std::string> steps;
    boost::split(steps, composed(file), boost::is_any_of("/")).pop_back();
    return steps;
}

/// The manifest's rows, with each file's name as the disk spells it.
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

/// auto.jpg, AE_2.png or IMG_0042_auto.CR2.
bool is_named_auto(const std::string& file) {
    std::vector<std::string> words;
    boost::split(words, boost::to_lower_copy(fs::path(file).stem().string()), boost::is_any_of(" _-."));
    return std::ranges::any_of(words, [](std::string word) {
        boost::trim_right_if(word, boost::is_digit());
        return word == "auto" || word == "ae";
    });
}

std::vector<ManifestRow> found_brackets(const FileTree& tree) {
    auto names = list_pictures(tree, Also::raw);
    std::set<fs::path> developed;
    for (const auto& name : names) {
        if (!is_raw_name(name)) developed.insert(fs::path(name).replace_extension());
    }
    const auto twins = std::erase_if(names, [&](const std::string& name) {
        return is_raw_name(name) && developed.contains(fs::path(name).replace_extension());
    });
    if (twins > 0)
        tell(std::format("note: {} RAW files have a developed picture of the same name, which is used", twins));
    std::vector<ManifestRow> rows;
    for (const auto& name : names) {
        const auto folders = folders_on(name);
        if (folders.size() != 2 && folders.size() != 3) {
            throw InputError(
                std::format("{} is not at CLASS/SCENE/FILE or CLASS/SCENE/LIGHT/FILE, and there is no manifest.csv",
                            (tree.root() / name).string()));
        }
        rows.push_back({.file = name, .is_auto = is_named_auto(name)});
    }
    return rows;
}

/// Makes 1/60, 0.0167 and 16.7ms one value, and takes the rounding of floats off the others.
Exposure nominal(Exposure exposure) {
    for (auto* value : {&exposure.iso, &exposure.shutter_s, &exposure.f_number})
        *value = std::strtod(std::format("{:.6g}", *value).c_str(), nullptr);
    for (const int marked : {3, 6, 13, 15, 30, 45, 60, 90, 180, 320, 350, 640, 750, 1500, 3000, 3200, 6000, 6400}) {
        if (std::abs((exposure.shutter_s * marked) - 1) < 0.005) exposure.shutter_s = 1.0 / marked;
    }
    return exposure;
}

Exposure exposure_of(const ManifestRow& row, const fs::path& file, bool may_lack_settings) {
    auto exposure = row.exposure;
    if (std::isnan(exposure.brightness())) {
        const auto recorded = read_exposure(file);
        for (const auto axis : {&Exposure::iso, &Exposure::shutter_s, &Exposure::f_number}) {
            if (std::isnan(exposure.*axis)) exposure.*axis = recorded.*axis;
        }
    }
    if (std::isnan(exposure.shutter_s) && !may_lack_settings) {
        throw InputError(std::format(
            "{} has no shutter time in its EXIF; give it in a manifest.csv, in the column 'shutter'", file.string()));
    }
    return nominal(exposure);
}

/// Fills in what the row leaves out from the folders that its file is in.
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

/// Archives unpack into a folder of their own, and ImageNet has its classes in val/, beside train/.
FileTree descend_to_classes(FileTree tree) {
    for (int depth = 0; depth < 4; ++depth) {
        const auto folders = tree.folders();
        const auto has = [&](const char* name) { return std::ranges::count(folders, name) > 0; };
        const auto is_split = [](const std::string& name) {
            return name == "train" || name == "val" || name == "test";
        };
        if (has("val") && (has("train") || std::ranges::all_of(folders, is_split))) {
            tree = tree.below("val");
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

Listing list_brackets(const FileTree& tree, const fs::path& manifest) {
    if (tree.is_zipped())
        throw InputError(std::format("brackets cannot be read inside {}; unpack it", tree.root().string()));
    Listing listing{.files = tree, .name = folder_name(tree.root())};
    std::set<std::string> lights;
    for (auto& row : manifest.empty() ? found_brackets(tree) : listed_files(tree, manifest)) {
        place(row, manifest, true);
        const auto exposure = exposure_of(row, tree.root() / row.file, row.is_auto);
        auto& scene = listing.scenes[row.class_name + '/' + row.scene];
        scene.class_name = row.class_name;
        scene.takes[row.light].push_back({.file = row.file, .exposure = exposure, .is_auto = row.is_auto});
        lights.insert(row.light);
        if (!row.is_auto && std::ranges::count(listing.exposures, exposure) == 0) listing.exposures.push_back(exposure);
        if (listing.exposures.size() > exposure_limit)
            throw InputError(
                std::format("{} has more than {} different exposures", tree.root().string(), exposure_limit));
    }
    listing.lights = {lights.begin(), lights.end()};
    // ImageNet-ES's order: the ISO rises fastest, then the shutter time falls, then the f-number rises.
    std::ranges::sort(listing.exposures, {}, [](const Exposure& exposure) {
        return std::tuple(std::fmax(exposure.f_number, 0), -exposure.shutter_s, std::fmax(exposure.iso, 0));
    });
    return listing;
}

Listing list_class_folders(const FileTree& tree, const fs::path& manifest, bool for_simulation) {
    if (for_simulation && tree.is_zipped())
        throw InputError(std::format("the simulator cannot read scenes inside {}; unpack it", tree.root().string()));
    Listing listing{
        .files = manifest.empty() ? descend_to_classes(tree) : tree, .lights = {"none"}, .captures = "none"};
    listing.name = folder_name(listing.files.root());
    auto rows = manifest.empty() ? std::vector<ManifestRow>{} : listed_files(tree, manifest);
    if (manifest.empty()) {
        for (auto& name : list_pictures(listing.files, for_simulation ? Also::raw_and_hdr : Also::nothing)) {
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
