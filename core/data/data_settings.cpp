#include "core/data/data_settings.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "core/data/brackets.hpp"
#include "core/data/class_folders.hpp"
#include "core/data/generated_scenes.hpp"
#include "core/data/imagenet_es.hpp"
#include "core/store/hub.hpp"
#include "core/store/progress.hpp"
#include "sensors/camera/exposure_grid.hpp"
#include "sensors/camera/studio.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/linear_image.hpp"
#include "sensors/io/setting.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

std::vector<std::string> read_lights(Setting* typed) {
    std::vector<std::string> lights;
    for (const auto* light : typed != nullptr ? typed->list() : std::vector<Setting*>{}) {
        const auto name = light->spelling();
        if (std::ranges::count(lights, name) > 0) light->fail(std::format("'{}' is listed twice", name));
        lights.push_back(name);
    }
    return lights;
}

/// Gives the lights to the shuffled scenes in turn. A recorded scene gets one of those that it has.
std::map<std::string, std::string> deal_lights(const Listing& listing, const Dataset& dataset, int seed) {
    std::multimap<std::uint64_t, std::string> shuffled;
    for (const auto& [id, scene] : listing.scenes) shuffled.emplace(Random(seed).at("lights").at(id).key(), id);
    std::map<std::string, std::string> dealt;
    for (const auto& id : shuffled | std::views::values) {
        auto lights = dataset.lights;
        const auto& takes = listing.scenes.at(id).takes;
        if (!dataset.studio) std::erase_if(lights, [&](const std::string& light) { return !takes.contains(light); });
        dealt.emplace(id, lights.at(dealt.size() % lights.size()));
    }
    return dealt;
}

/// Keeps one scene of each class, then a second of each, and so on. A larger sample contains a smaller one.
void keep_balanced_sample(std::map<std::string, Listing::Scene>& scenes, std::size_t count, int seed) {
    const auto random = Random(seed).at("sample");
    std::multimap<std::uint64_t, std::string> shuffled;
    for (const auto& [id, scene] : scenes) shuffled.emplace(random.at(id).key(), id);
    std::map<std::string, int> rounds;
    std::multimap<std::pair<int, std::uint64_t>, std::string> in_turn;
    for (const auto& [key, id] : shuffled) {
        const auto& name = scenes.at(id).class_name;
        in_turn.emplace(std::pair(rounds[name]++, random.at(name).key()), id);
    }
    for (const auto& [turn, id] : in_turn | std::views::drop(count)) scenes.erase(id);
}

/// Those of a recording's exposures that have the values listed. An axis that is not listed keeps all of its own.
std::vector<Exposure> chosen_exposures(std::vector<Exposure> exposures, Setting& table) {
    const auto choose = [&](const char* key, double Exposure::* axis, double (*parse)(std::string_view)) {
        auto* listed = table.find(key);
        if (listed == nullptr) return;
        std::vector<Exposure> kept;
        for (const auto* item : listed->list()) {
            const double value = item->blame([&] { return parse(item->spelling()); });
            const auto has_value = [&](const Exposure& exposure) {
                return std::abs((exposure.*axis / value) - 1) < 0.005;
            };
            if (std::ranges::none_of(exposures, has_value))
                item->fail(std::format("the data has no capture at {}", item->spelling()));
            std::ranges::copy_if(exposures, std::back_inserter(kept), has_value);
        }
        std::erase_if(exposures, [&](const Exposure& exposure) { return std::ranges::count(kept, exposure) == 0; });
    };
    choose("iso", &Exposure::iso, parse_iso);
    choose("shutter", &Exposure::shutter_s, parse_shutter_s);
    choose("aperture", &Exposure::f_number, parse_f_number);
    return exposures;
}

/// Drops the episodes that lack a shot of data.require, and returns how many.
std::size_t drop_lacking(Listing& listing, Setting& required) {
    std::size_t dropped = 0;
    for (const auto* item : required.list()) {
        const bool is_auto = item->spelling() == "auto";
        const bool is_any = is_auto || item->spelling() == "manual";
        const Range numbers{.low = 1, .high = static_cast<double>(listing.exposures.size())};
        const auto exposure = is_any ? Exposure{} : listing.exposures[item->integer(numbers) - 1];
        for (auto& [id, scene] : listing.scenes) {
            dropped += std::erase_if(scene.takes, [&](const auto& under_light) {
                return std::ranges::none_of(under_light.second, [&](const Capture& capture) {
                    if (is_auto || capture.is_auto) return is_auto && capture.is_auto;
                    return is_any ? std::ranges::count(listing.exposures, capture.exposure) > 0
                                  : capture.exposure == exposure;
                });
            });
        }
    }
    return dropped;
}

std::vector<std::vector<std::string>> files_by_scene(const Listing& listing) {
    std::vector<std::vector<std::string>> scenes;
    for (const auto& [id, scene] : listing.scenes) {
        auto& files = scenes.emplace_back();
        for (const auto& capture : scene.takes | std::views::values | std::views::join) files.push_back(capture.file);
    }
    return scenes;
}

void hash_photographs(const Listing& listing, Dataset& dataset) {
    std::vector<Photo> photographs;
    for (const auto& [id, scene] : listing.scenes) {
        if (!scene.photograph.empty())
            photographs.push_back({.id = scene.photograph, .file = listing.files.root() / scene.photograph});
    }
    hash_photos(listing.files, photographs);
    for (auto next = photographs.begin(); const auto& [id, scene] : listing.scenes) {
        dataset.scenes.push_back(scene.photograph.empty() ? Photo{} : std::move(*next++));
        dataset.scenes.back().id = id;
    }
}

}  // namespace

DataSettings::DataSettings(Setting& scenario) : data_(&scenario.at("data")), exposures_(&scenario.table("exposures")) {
    auto& data = *data_;
    kind_ = data.get_choice("kind", kind_, {"simulated", "photos", "imagenet-es", "imagenet-es-diverse", "brackets"});
    read_origin();
    seed_ = data.get("seed", 0).integer(Range::not_negative);
    accepts_partial_ = data.get("partial", false).flag();
    lights_ = read_lights(data.find("lights"));
    deals_lights_ = data.get("one_light_each", false).flag();
    if (const auto* limit = data.find("limit")) limit_ = limit->integer({.low = 1});
    if (const auto* bits = data.find("bits")) unlisted_.coding.bits = bits->integer({.low = 8, .high = 16});
    if (const auto* linear = data.find("linear")) unlisted_.coding.is_linear = linear->flag();
    if (kind_ == Kind::simulated && (unlisted_.coding.bits || unlisted_.coding.is_linear))
        data.fail("`bits` and `linear` are for recorded data; the simulator takes 16-bit scenes at their full range");
    if (kind_ == Kind::imagenet_es_diverse) split_ = "diverse";
    if (const auto* split = data.find("split")) {
        const auto& name = split->choice({"test", "val", "diverse"});
        if (!split_.empty() && name == "val") split->fail("ImageNet-ES-Diverse has only a test split");
        if (split_.empty()) split_ = name;
    }
    for (const char* key : {"classes", "manifest", "require"}) data.find(key);
    read_camera(scenario);
}

void DataSettings::read_origin() {
    auto& data = *data_;
    auto* const generate = data.find("generate");
    origin_ = data.find("path");
    if (generate != nullptr && kind_ == Kind::simulated) {
        if (origin_ != nullptr) generate->fail("give either this or data.path");
        generated_ = generate->integer({.low = 2, .high = 100'000});
        origin_ = generate;
    }
    // With a path, other kinds pass over `generate`, so that a scenario can be pointed at its own export.
    if (origin_ != nullptr) return;
    if (generate != nullptr) generate->fail("it takes a simulated camera to see generated scenes");
    const bool may_be_fetched = is_imagenet_es() || (kind_ == Kind::photos && data.find("split") != nullptr);
    origin_ = may_be_fetched ? &data : &data.at("path");
}

// Recordings use few of the camera's keys, but accept them, so that one --set changes the kind of data.
void DataSettings::read_camera(Setting& scenario) {
    const bool knows_camera = kind_ != Kind::photos && (kind_ != Kind::brackets || data_->find("camera") != nullptr ||
                                                        scenario.table("camera").find("shot_overhead_s") != nullptr);
    const auto profile = [&](const char* key, const char* folder, const char* fallback) {
        const auto* setting = kind_ == Kind::simulated ? &data_->get(key, fallback) : data_->find(key);
        if (setting == nullptr) return find_profile(folder, fallback, {});
        const auto& name = setting->text();
        return setting->blame([&] { return find_profile(folder, name, setting->path()); });
    };
    const bool is_hdr = kind_ == Kind::simulated && (generated_ > 0 || starts_with_hdr(origin_->path()));
    assumes_screen_ = kind_ == Kind::simulated && !is_hdr && data_->find("rig") == nullptr;
    auto studio = std::make_shared<Studio>(profile("camera", "cameras", default_camera),
                                           profile("rig", "rigs", default_rig(is_hdr)), scenario);
    if (knows_camera) unlisted_.shot_overhead_s = studio->camera.shot_overhead_s;
    if (kind_ != Kind::simulated) {
        for (const char* key : {"iso", "shutter", "aperture"}) exposures_->find(key);
        return;
    }
    std::vector<Setting::Value> all(studio->rig.lights.size());
    std::ranges::transform(studio->rig.lights, all.begin(), &Light::name);
    auto& lights = data_->get_list("lights", all);
    for (const auto& name : read_lights(&lights))
        unlisted_.lights.push_back(lights.blame([&] { return studio->rig.light(name).name; }));
    unlisted_.exposures = ExposureGrid::read(*exposures_, studio->camera).all();
    unlisted_.studio_key = hash_of(studio->resolved);
    unlisted_.studio = std::move(studio);
}

fs::path DataSettings::root() const {
    if (generated_ > 0) return generated_scenes(generated_, seed_);
    if (origin_ != data_) return origin_->path();
    const auto download = imagenet_es_downloads().at(split_ == "diverse" ? 1 : 0);
    if (auto zip = cached_dataset_file(download.repository, download.file)) return *zip;
    data_->fail(std::format("set `path` to your copy of {}, or download it with `bracket fetch {}`", download.file,
                            download.name));
}

Listing DataSettings::list() const {
    auto folder = root();
    fs::path manifest;
    if (const auto* given = data_->find("manifest")) manifest = given->path();
    if (extension_of(folder) == ".csv") manifest = std::exchange(folder, fs::absolute(folder).parent_path());
    if (manifest.empty() && kind_ == Kind::brackets && fs::exists(folder / "manifest.csv"))
        manifest = folder / "manifest.csv";
    return origin_->blame([&] {
        const FileTree tree(folder);
        if (kind_ == Kind::brackets) return list_brackets(tree, manifest);
        if (is_imagenet_es()) return list_imagenet_es(tree, {.name = split_, .lights = lights_});
        if (!has_imagenet_es_layout(tree))
            return list_class_folders(tree, manifest, split_ == "test" ? "test" : "val", kind_ == Kind::simulated);
        if (kind_ == Kind::photos) return list_imagenet_es(tree, {.name = split_, .references = true});
        throw InputError(
            R"(this holds captures already; set data.kind = "imagenet-es", or give the folder of its references)");
    });
}

Classes DataSettings::classes(const Listing& listing, const std::vector<std::string>& folders) const {
    const auto* given = data_->find("classes");
    if (given == nullptr)
        return origin_->blame([&] { return classes_named(listing.class_ids.empty() ? folders : listing.class_ids); });
    const auto& choice = given->text();
    return given->blame([&] {
        if (choice == "folders") return classes_named(folders);
        if (choice == "imagenet" || choice == "imagenet-es") return imagenet_classes(choice == "imagenet-es");
        if (fs::exists(given->path())) return read_classes(given->path());
        throw InputError(std::format("there is no file {}, and it is an {}", given->path().string(),
                                     unknown_name("class list", choice, {"folders", "imagenet", "imagenet-es"})));
    });
}

void DataSettings::keep_wanted_lights(Listing& listing) const {
    if (listing.captures == "none" || lights_.empty()) return;
    for (const auto& light : lights_) {
        if (std::ranges::count(listing.lights, light) == 0)
            data_->at("lights").fail(unknown_name("light", light, listing.lights));
    }
    listing.lights = lights_;
    for (auto& [id, scene] : listing.scenes)
        std::erase_if(scene.takes, [&](const auto& entry) { return std::ranges::count(lights_, entry.first) == 0; });
}

void DataSettings::narrow(Listing& listing, std::vector<std::string>& shortfalls) const {
    keep_wanted_lights(listing);
    const auto offered = listing.exposures.size();
    if (offered > 0) listing.exposures = chosen_exposures(std::move(listing.exposures), *exposures_);
    if (listing.exposures.size() < offered)
        shortfalls.push_back(std::format("{} of {} exposures", listing.exposures.size(), offered));
    if (auto* required = data_->find("require"); required != nullptr && listing.captures != "none") {
        if (const auto dropped = drop_lacking(listing, *required))
            shortfalls.push_back(std::format("without {} episodes that lack a shot", dropped));
    }
    std::erase_if(listing.scenes, [](const auto& entry) { return entry.second.takes.empty(); });
}

std::pair<Dataset, Labels> DataSettings::open() const {
    auto listing = list();
    std::vector<std::string> shortfalls;
    if (!listing.gaps.empty()) {
        const auto finding =
            std::format("{} is not the whole of {}:{}", listing.files.root().string(), listing.name, listing.gaps);
        if (!accepts_partial_) origin_->fail(finding + "\nSet data.partial = true to run on what is there.");
        tell("warning: " + finding);
        shortfalls.emplace_back("partial copy");
    }
    std::set<std::string> distinct;
    for (const auto& [id, scene] : listing.scenes) distinct.insert(scene.class_name);
    const std::vector folders(distinct.begin(), distinct.end());
    Labels labels{.classes = classes(listing, folders)};
    if (labels.classes.size() < 2) data_->fail("there must be at least two classes to choose from; see data.classes");
    const auto class_of_folder = origin_->blame([&] { return classes_of_folders(labels.classes, folders); });

    auto dataset = unlisted_;
    const auto whole_dataset =
        dataset.studio || is_imagenet_es() ? std::vector<std::vector<std::string>>{} : files_by_scene(listing);
    if (!dataset.studio) {
        narrow(listing, shortfalls);
        dataset.lights = listing.lights;
        dataset.exposures = listing.exposures;
    }
    if (listing.scenes.empty())
        origin_->fail(std::format("{} has none of the captures that are asked for", listing.files.root().string()));
    if (deals_lights_ && dataset.lights.size() > 1) {
        dataset.dealt_lights = deal_lights(listing, dataset, seed_);
        shortfalls.emplace_back("one light for each scene");
    }
    if (limit_ > 0 && limit_ < std::ssize(listing.scenes)) {
        shortfalls.push_back(std::format("{} of {} scenes", limit_, listing.scenes.size()));
        keep_balanced_sample(listing.scenes, limit_, seed_);
    }
    hash_photographs(listing, dataset);
    if (const auto hdr = std::ranges::find_if(dataset.scenes, is_hdr_file, &Photo::file);
        assumes_screen_ && hdr != dataset.scenes.end())
        data_->fail(std::format(R"({} is an HDR scene, which a screen would clip; set `rig` to "free" or "es-screen")",
                                hdr->file.string()));
    for (const auto& [id, scene] : listing.scenes)
        labels.of_scene.push_back(
            class_of_folder[std::ranges::lower_bound(folders, scene.class_name) - folders.begin()]);

    dataset.name = generated_ > 0 ? "generated shapes" : listing.name;
    dataset.captures = dataset.studio ? "simulated" : listing.captures;
    dataset.studio_values = dataset.studio ? dataset.studio->resolved : listing.studio;
    dataset.subset = join(shortfalls, "; ");
    dataset.source = listing.source;
    if (!dataset.studio) {
        RecordedData recording{.files = listing.files};
        for (auto& [id, scene] : listing.scenes) {
            if (dataset.dealt_lights.contains(id))
                std::erase_if(scene.takes,
                              [&](const auto& entry) { return entry.first != dataset.dealt_lights.at(id); });
            recording.scenes[id] = std::move(scene.takes);
        }
        recording.examine(whole_dataset, dataset.coding);
        recording.tell_of_spare_takes();
        dataset.recording = std::make_shared<const RecordedData>(std::move(recording));
    }
    std::erase_if(dataset.lights, [&](const std::string& light) {
        return std::ranges::none_of(dataset.scenes, [&](const Photo& scene) { return dataset.has(scene, light); });
    });
    return {std::move(dataset), std::move(labels)};
}

}  // namespace bracket
