#include "core/data/dataset.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "core/data/cameras.hpp"
#include "core/data/generated_scenes.hpp"
#include "sensors/camera/exposure_grid.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/setting.hpp"

namespace bracket {
namespace {

std::string folder_of(const Photo& photo) { return photo.id.substr(0, photo.id.find('/')); }

std::vector<std::string> read_lights(Setting& data, const Rig& rig) {
    std::vector<Setting::Value> all(rig.lights.size());
    std::ranges::transform(rig.lights, all.begin(), &Light::name);
    std::vector<std::string> lights;
    for (const auto* light : data.get_list("lights", all).list()) {
        const auto& name = light->text();
        if (std::ranges::count(lights, name) > 0) light->fail(std::format("'{}' is listed twice", name));
        lights.push_back(light->blame([&] { return rig.light(name).name; }));
    }
    return lights;
}

/// Takes one photograph of each class, then a second of each, and so on. A larger sample contains a smaller one.
std::vector<Photo> balanced_sample(std::vector<Photo> photos, std::size_t count, int seed) {
    const auto random = Random(seed).at("sample");
    std::ranges::sort(photos, {}, [&](const Photo& photo) { return random.at(photo.id).key(); });
    std::map<std::string, int> rounds;
    std::multimap<std::pair<int, std::uint64_t>, Photo> in_turn;
    for (auto& photo : photos) {
        const auto folder = folder_of(photo);
        in_turn.emplace(std::pair(rounds[folder]++, random.at(folder).key()), std::move(photo));
    }
    std::vector<Photo> sample;
    for (auto next = in_turn.begin(); next != in_turn.end() && sample.size() < count; ++next)
        sample.push_back(next->second);
    std::ranges::sort(sample, {}, &Photo::id);
    return sample;
}

}  // namespace

std::unique_ptr<Camera> Dataset::camera(const Photo& scene, const std::string& light) const {
    return studio ? simulated_camera(*studio, scene, light) : no_camera(scene);
}

Hash Dataset::hash() const {
    auto hash = hash_of(studio ? studio->resolved : "");
    for (const auto& scene : scenes) hash = hash_of(hash, scene.id, scene.content);
    for (const auto& exposure : exposures) hash = hash_of(hash, exposure.iso, exposure.shutter_s, exposure.f_number);
    return hash;
}

DataSettings::DataSettings(Setting& scenario) {
    auto& data = scenario.at("data");
    origin_ = data.find("generate");
    if (origin_ != nullptr && data.find("path") != nullptr) origin_->fail("give either this or data.path");
    if (origin_ != nullptr) generated_ = origin_->integer({.low = 2, .high = 100'000});
    if (origin_ == nullptr) origin_ = &data.at("path");
    classes_ = &data.get("classes", "folders");
    seed_ = data.get("seed", 0).integer(Range::not_negative);
    if (const auto* limit = data.find("limit")) limit_ = limit->integer({.low = 1});

    const auto profile = [&](const char* key, const char* folder, const char* fallback) {
        const auto& setting = data.get(key, fallback);
        const auto& name = setting.text();
        return setting.blame([&] { return find_profile(folder, name, setting.path()); });
    };
    // Plain photographs use none of the camera's keys, but accept them, so that one --set gives the clean accuracy.
    auto studio = std::make_shared<Studio>(
        profile("camera", "cameras", default_camera),
        profile("rig", "rigs", default_rig(generated_ > 0 || starts_with_hdr(origin_->path()))), scenario);
    unlisted_ = {.lights = read_lights(data, studio->rig),
                 .exposures = ExposureGrid::read(scenario.table("exposures"), studio->camera).all(),
                 .studio = studio};
    if (data.get("kind", "simulated").choice({"simulated", "photos"}) == "photos") unlisted_ = {.lights = {"none"}};
}

Classes DataSettings::classes(const std::vector<std::string>& folders) const {
    const auto& choice = classes_->text();
    return classes_->blame([&] {
        if (choice == "folders") return classes_named(folders);
        if (choice == "imagenet" || choice == "imagenet-es") return imagenet_classes(choice == "imagenet-es");
        if (std::filesystem::exists(classes_->path())) return read_classes(classes_->path());
        throw InputError(std::format("there is no file {}, and it is an {}", classes_->path().string(),
                                     unknown_name("class list", choice, {"folders", "imagenet", "imagenet-es"})));
    });
}

std::pair<Dataset, Labels> DataSettings::open() const {
    auto dataset = unlisted_;
    const auto root = generated_ > 0 ? generated_scenes(generated_, seed_) : origin_->path();
    dataset.scenes = origin_->blame([&] { return list_photos(root, /*with_hdr=*/dataset.studio != nullptr); });
    std::set<std::string> distinct_folders;
    for (const auto& scene : dataset.scenes) {
        if (scene.id == folder_of(scene))
            origin_->fail(std::format("{} is in no class folder; the layout is CLASS/PHOTO", scene.file.string()));
        distinct_folders.insert(folder_of(scene));
    }
    const std::vector folders(distinct_folders.begin(), distinct_folders.end());

    Labels labels{.classes = classes(folders)};
    if (labels.classes.size() < 2) classes_->fail("there must be at least two classes to choose from");
    const auto class_of_folder = origin_->blame([&] { return classes_of_folders(labels.classes, folders); });

    if (limit_ > 0) dataset.scenes = balanced_sample(std::move(dataset.scenes), limit_, seed_);
    hash_photos(dataset.scenes);
    for (const auto& scene : dataset.scenes) {
        labels.of_scene.push_back(
            class_of_folder[std::ranges::lower_bound(folders, folder_of(scene)) - folders.begin()]);
    }
    return {std::move(dataset), std::move(labels)};
}

}  // namespace bracket
