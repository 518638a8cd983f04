#include "core/data/imagenet_es.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <format>
#include <ranges>
#include <set>

#include "core/data/classes.hpp"
#include "core/data/photos.hpp"
#include "sensors/base/error.hpp"
#include "sensors/camera/exposure_grid.hpp"

namespace bracket {
namespace {

constexpr std::size_t scenes_per_class = 5;

struct Split {
    std::string name;
    std::string folder;
    std::string title;
    std::vector<std::string> lights;
    std::vector<Exposure> exposures;
    std::string references;
    std::vector<std::string> class_ids;
    nlohmann::json exported;  ///< null for a real split
};

std::vector<Split> real_splits() {
    const ExposureGrid val_grid{.isos = {200, 800, 3200, 12800},
                                .shutters_s = {0.4, 1.0 / 20, 1.0 / 160, 1.0 / 1250},
                                .f_numbers = {5, 8, 13, 20}};
    std::vector<std::string> ids;
    for (const auto& known : imagenet_classes(true)) ids.push_back(known.id);
    return {{"test", "es-test", "ImageNet-ES", {"l1", "l5"}, ExposureGrid{}.all(), test_references_folder, ids},
            {"diverse",
             "es-diverse-test",
             "ImageNet-ES-Diverse",
             {"l1", "l2", "l3", "l4", "l6", "l7"},
             ExposureGrid{}.all(),
             test_references_folder,
             ids},
            {"val", "es-val", "ImageNet-ES validation", {"l1", "l5"}, val_grid.all(), "sampled_tin_no_resize", ids}};
}

bool has_folder(const FileTree& tree, const std::string& name) {
    return std::ranges::binary_search(tree.folders(), name);
}

/// 0 unless the name is param_N. The order in which folders are listed says nothing.
int setting_number(std::string_view folder) {
    constexpr std::string_view prefix = "param_";
    int number = 0;
    const auto* end = folder.data() + folder.size();
    const bool fits =
        folder.starts_with(prefix) && std::from_chars(folder.data() + prefix.size(), end, number).ptr == end;
    return fits ? number : 0;
}

struct Place {
    FileTree split;
    std::optional<FileTree> parent;
};

void find_splits(const Place& place, int depths_left, std::vector<Place>& found) {
    constexpr std::size_t most_folders = 30;  // More are classes, which are not worth looking into.
    const auto folders = place.split.folders();
    const auto is_mark = [](const std::string& name) {
        return name == manual_folder || name == auto_folder || name.starts_with("sampled_tin_no_resize");
    };
    if (std::ranges::any_of(folders, is_mark)) {
        found.push_back(place);
    } else if (depths_left > 0 && folders.size() <= most_folders) {
        for (const auto& folder : folders)
            find_splits({place.split.below(folder), place.split}, depths_left - 1, found);
    }
}

std::vector<Place> find_splits(const FileTree& tree) {
    std::vector<Place> found;
    find_splits({.split = tree}, 3, found);
    return found;
}

Split exported_split(const FileTree& tree) {
    try {
        const auto record = nlohmann::json::parse(tree.read(export_record));
        Split split{.name = "test",
                    .title = "export of " + record.at("dataset").get<std::string>(),
                    .lights = record.at("lights"),
                    .references = test_references_folder,
                    .class_ids = record.at("classes"),
                    .exported = record};
        for (const auto& row : record.at("exposures")) split.exposures.push_back({row.at(0), row.at(1), row.at(2)});
        return split;
    } catch (const nlohmann::json::exception& error) {
        throw InputError(std::format("{} is damaged: {}", (tree.root() / export_record).string(), error.what()));
    }
}

/// By its folder's name, or in a renamed copy by what only one split has. Failing that, it is the one wanted.
Split identify(const FileTree& tree, const std::string& wanted) {
    if (tree.has_file(export_record)) return exported_split(tree);
    const auto splits = real_splits();
    const auto by_folder = std::ranges::find(splits, folder_name(tree.root()), &Split::folder);
    if (by_folder != splits.end()) return *by_folder;

    std::set<std::string> lights;
    int highest = 0;
    for (const char* kind : {manual_folder, auto_folder}) {
        for (const auto& light : tree.below(kind).folders()) {
            lights.insert(light);
            for (const auto& setting : tree.below(kind).below(light).folders())
                highest = std::max(highest, setting_number(setting));
        }
    }
    const auto named = [&](const std::string& name) { return *std::ranges::find(splits, name, &Split::name); };
    auto val = named("val");
    const int test_settings = static_cast<int>(named("test").exposures.size());
    if (highest > test_settings || has_folder(tree, val.references)) return val;
    if (!std::ranges::includes(val.lights, lights)) return named("diverse");
    if (!wanted.empty()) return named(wanted);
    if (lights.contains("l5") && (highest == test_settings || has_folder(tree, test_references_folder)))
        return named("test");
    throw InputError(std::format(R"(cannot tell which split {} is; set data.split to "test", "val" or "diverse")",
                                 tree.root().string()));
}

std::pair<Place, Split> choose_split(const FileTree& tree, const std::string& wanted) {
    std::vector<std::pair<Place, Split>> found;
    std::vector<std::string> descriptions;
    for (const auto& place : find_splits(tree)) {
        found.emplace_back(place, identify(place.split, wanted));
        descriptions.push_back(std::format("{} ({})", place.split.root().string(), found.back().second.name));
    }
    if (found.empty()) {
        throw InputError(std::format("{} has no {}/ or {}/ in or below it; give ImageNet-ES's zip, its root or a split",
                                     tree.root().string(), manual_folder, auto_folder));
    }
    for (const auto& split : real_splits()) {
        const auto fits = [&](const auto& entry) {
            return entry.second.name == split.name && (wanted.empty() || wanted == split.name);
        };
        const auto count = std::ranges::count_if(found, fits);
        if (count == 1) return *std::ranges::find_if(found, fits);
        if (count > 1) throw InputError("there are several splits; give the path of one: " + join(descriptions));
    }
    throw InputError(std::format("there is no split '{}', only {}", wanted, join(descriptions)));
}

/// Adds a line that names the first few of some things.
void describe(std::string& gaps, std::string_view kind, const std::vector<std::string>& things) {
    constexpr std::size_t most_named = 20;
    if (!things.empty()) gaps += std::format("\n  {} ({}): {}", kind, things.size(), first_few(things, most_named));
}

class SplitReader {
public:
    SplitReader(const FileTree& tree, Split split) : split_(std::move(split)), listing_{.files = tree} {
        listing_.name = split_.title;
        listing_.class_ids = split_.class_ids;
        if (split_.exported.is_null()) return;
        listing_.captures = "simulated";
        listing_.studio = split_.exported.value("studio", "");
        for (const auto& [file, id] : split_.exported.at("scenes").items()) scene(file);
    }

    Listing references() {
        for (const auto& file : pictures(split_.references)) {
            const auto path = split_.references + '/' + file;
            auto& found = scene(file);
            found.photograph = path;
            found.takes["none"] = {{.file = path, .is_auto = true}};
        }
        std::vector<std::string> absent;
        for (const auto& [file, id] : ids_) {
            if (listing_.scenes.at(id).takes.empty()) absent.push_back(split_.references + '/' + file);
        }
        describe_missing_scenes();
        describe(listing_.gaps, "missing files", absent);
        listing_.name += " references";
        listing_.captures = "none";
        listing_.lights = {"none"};
        return std::move(listing_);
    }

    Listing captures(const std::vector<std::string>& lights) {
        for (const auto& file : pictures(split_.references)) scene(file).photograph = split_.references + '/' + file;
        listing_.lights = lights.empty() ? split_.lights : lights;
        listing_.exposures = split_.exposures;
        for (const auto& light : listing_.lights) {
            if (std::ranges::count(split_.lights, light) == 0)
                throw InputError(unknown_name("light", light, split_.lights));
            read_settings(light, false);
            read_settings(light, true);
        }
        describe_missing_scenes();
        describe_missing_captures();
        return std::move(listing_);
    }

private:
    [[nodiscard]] std::vector<std::string> pictures(const std::string& folder) const {
        const auto tree = listing_.files.below(folder);
        return tree.folders().empty() ? std::vector<std::string>{}
                                      : list_pictures(tree, Also::nothing, /*may_be_empty=*/true);
    }

    /// An export keeps the ids of the scenes that it was made from, which key their random views.
    Listing::Scene& scene(const std::string& file) {
        const auto& id =
            ids_.try_emplace(file, split_.exported.is_null() ? file : split_.exported.at("scenes").value(file, file))
                .first->second;
        auto& found = listing_.scenes[id];
        found.class_name = file.substr(0, file.find('/'));
        return found;
    }

    [[nodiscard]] Exposure auto_exposure(const std::string& light, const std::string& file) const {
        const auto place = nlohmann::json::json_pointer("/auto_exposures") / light / file;
        if (!split_.exported.contains(place)) return {};
        const auto& row = split_.exported.at(place);
        return {row.at(0), row.at(1), row.at(2)};
    }

    void read_settings(const std::string& light, bool is_auto) {
        const auto parent = std::format("{}/{}", is_auto ? auto_folder : manual_folder, light);
        const int count = is_auto ? auto_shots : static_cast<int>(split_.exposures.size());
        std::map<int, std::string> folders;
        for (const auto& name : listing_.files.below(parent).folders()) {
            const int number = setting_number(name);
            if (number < 1 || number > count || !folders.emplace(number, name).second) {
                throw InputError(std::format("{} is not one of param_1 to param_{}, which {} has",
                                             (listing_.files.root() / parent / name).string(), count, split_.title));
            }
        }
        for (int number = 1; number <= count; ++number) {
            folders.try_emplace(number, std::format("param_{}", number));
            const auto folder = parent + '/' + folders.at(number);
            const auto& files = settings_.emplace_back(folder, pictures(folder)).second;
            for (const auto& file : files) {
                scene(file).takes[light].push_back(
                    {.file = std::format("{}/{}", folder, file),
                     .exposure = is_auto ? auto_exposure(light, file) : split_.exposures[number - 1],
                     .is_auto = is_auto});
            }
        }
    }

    void describe_missing_scenes() {
        if (!split_.exported.is_null()) return;
        std::map<std::string, std::size_t> counts;
        for (const auto& [id, found] : listing_.scenes) ++counts[found.class_name];
        std::vector<std::string> absent;
        std::vector<std::string> uneven;
        for (const auto& id : split_.class_ids) {
            if (counts[id] == 0) absent.push_back(id);
            if (counts[id] > 0 && counts[id] != scenes_per_class)
                uneven.push_back(std::format("{} has {}", id, counts[id]));
        }
        describe(listing_.gaps, "missing classes", absent);
        describe(listing_.gaps, std::format("classes that do not have {} scenes", scenes_per_class), uneven);
    }

    void describe_missing_captures() {
        std::map<std::string, std::vector<std::string>> empty_by_parent;
        std::map<std::string, std::size_t> settings_by_parent;
        std::vector<std::string> files;
        for (const auto& [folder, present] : settings_) {
            const auto parent = folder.substr(0, folder.rfind('/'));
            ++settings_by_parent[parent];
            if (present.empty()) empty_by_parent[parent].push_back(folder);
            for (const auto& file : ids_ | std::views::keys) {
                if (!present.empty() && !std::ranges::binary_search(present, file))
                    files.push_back(std::format("{}/{}", folder, file));
            }
        }
        std::vector<std::string> folders;
        for (auto& [parent, empty] : empty_by_parent) {
            if (empty.size() == settings_by_parent.at(parent)) empty = {parent};
            folders.insert(folders.end(), empty.begin(), empty.end());
        }
        describe(listing_.gaps, "missing folders", folders);
        describe(listing_.gaps, "missing files", files);
    }

    Split split_;
    Listing listing_;
    std::map<std::string, std::string> ids_;                                  // By CLASS/FILE.
    std::vector<std::pair<std::string, std::vector<std::string>>> settings_;  // Each folder, and the files in it.
};

}  // namespace

bool has_imagenet_es_layout(const FileTree& tree) { return !find_splits(tree).empty(); }

Listing list_imagenet_es(const FileTree& tree, const SplitWanted& wanted) {
    const auto [place, split] = choose_split(tree, wanted.name);
    auto listing = [&] {
        try {
            SplitReader reader(place.split, split);
            return wanted.references ? reader.references() : reader.captures(wanted.lights);
        } catch (const nlohmann::json::exception& error) {
            throw InputError(
                std::format("{} is damaged: {}", (place.split.root() / export_record).string(), error.what()));
        }
    }();
    if (split.exported.is_null()) {
        listing.source =
            (place.parent ? place.parent->root() : (place.split.root() / "..").lexically_normal()) / "es-train";
    }
    return listing;
}

std::vector<Download> imagenet_es_downloads() {
    return {{"imagenet-es", "Edw2n/ImageNet-ES", "ImageNet-ES.zip"},
            {"imagenet-es-diverse", "Edw2n/ImageNet-ES-Diverse", "ImageNet-ES-Diverse.zip"}};
}

}  // namespace bracket
