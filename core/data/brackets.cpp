#include "core/data/brackets.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <format>
#include <set>

#include "core/data/own_files.hpp"
#include "core/data/photos.hpp"
#include "sensors/base/error.hpp"
#include "sensors/camera/exposure_grid.hpp"
#include "sensors/io/exif.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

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
    std::vector<ManifestRow> rows;
    for (const auto& name : without_raw_twins(list_pictures(tree, Also::raw))) {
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

}  // namespace bracket
