#pragma once

#include "core/encode/view_cache.hpp"
#include "core/plan/plan.hpp"

namespace bracket {

/// What the methods share in one episode: the camera, the frames that have been rendered, and the cache.
class Stage {
public:
    Stage(const Plan& plan, const Photo& scene, const std::string& light, int repeat);

    /// All of the episode's randomness comes from here.
    [[nodiscard]] const Random& random() const { return random_; }
    [[nodiscard]] const Camera& camera() const { return *camera_; }
    Shelf& shelf() { return shelf_; }
    ViewCache& cache() { return cache_; }

    /// Cached, so that a warm run opens no photograph.
    Exposure meter(Metering metering, double compensation_stops);
    Image render(const Shot& shot);

    /// Throws what went wrong with the data, if anything did. A plugin must not take the blame for that, or hide it.
    void rethrow_fault() const;

private:
    template <typename Use>
    auto use_camera(Use use);

    Random random_;
    std::unique_ptr<Camera> camera_;
    Shelf shelf_;
    ViewCache cache_;
    std::map<Hash, Image> rendered_;
    std::exception_ptr fault_;
};

}  // namespace bracket
