#include "core/data/dataset.hpp"

#include <algorithm>

#include "core/data/simulated_camera.hpp"

namespace bracket {

bool Dataset::has(const Photo& scene, const std::string& light) const {
    if (!dealt_lights.empty()) return dealt_lights.at(scene.id) == light;
    return studio || recording->scenes.at(scene.id).contains(light);
}

std::unique_ptr<Camera> Dataset::camera(const Photo& scene, const std::string& light) const {
    return studio ? simulated_camera(*studio, studio_key, scene, light) : recording->camera(scene.id, light);
}

int Dataset::number_of(const Exposure& exposure) const {
    const auto found = std::ranges::find(exposures, exposure);
    return found == exposures.end() ? 0 : static_cast<int>(found - exposures.begin()) + 1;
}

int Dataset::auto_shot_count() const { return recording ? std::max(recording->auto_shot_counts().first, 1) : 1; }

std::set<Hash> Dataset::pictures() const {
    std::set<Hash> contents;
    for (const auto& scene : scenes) {
        if (studio || !scene.file.empty()) contents.insert(scene.content);
        if (studio) continue;
        for (const auto& [light, takes] : recording->scenes.at(scene.id)) {
            for (const auto& capture : takes) contents.insert(capture.content);
        }
    }
    return contents;
}

Hash Dataset::hash(const std::string& light) const {
    auto hash = hash_of(light);
    for (const auto& scene : scenes) {
        if (has(scene, light)) hash = hash_of(hash, scene.id, camera(scene, light)->key());
    }
    for (const auto& exposure : exposures) hash = hash_of(hash, exposure.iso, exposure.shutter_s, exposure.f_number);
    return hash;
}

}  // namespace bracket
