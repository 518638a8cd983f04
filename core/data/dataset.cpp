#include "core/data/dataset.hpp"

#include <algorithm>

#include "core/data/simulated_camera.hpp"

namespace bracket {

bool Dataset::has(const Photo& scene, const std::string& light) const {
    return studio || recording->scenes.at(scene.id).contains(light);
}

std::unique_ptr<Camera> Dataset::camera(const Photo& scene, const std::string& light) const {
    return studio ? simulated_camera(*studio, studio_key, scene, light) : recording->camera(scene.id, light);
}

int Dataset::auto_shot_count() const {
    if (!recording) return 1;
    auto fewest = std::numeric_limits<std::ptrdiff_t>::max();
    for (const auto& [id, takes] : recording->scenes) {
        for (const auto& [light, all] : takes)
            fewest = std::min(fewest, std::ranges::count(all, true, &Capture::is_auto));
    }
    return std::max(static_cast<int>(fewest), 1);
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
