#pragma once

#include "core/encode/view_cache.hpp"
#include "core/plan/plan.hpp"
#include "core/run/roll.hpp"

namespace bracket {

/// What the methods share in one episode: the camera, the frames that have been rendered, and the cache.
class Stage {
public:
    Stage(const Plan& plan, const Photo& scene, const std::string& light, int repeat, bool uses_cache = true);

    [[nodiscard]] const Random& random() const { return random_; }
    [[nodiscard]] Roll roll() const { return {random_, repeat_}; }
    [[nodiscard]] const Camera& camera() const { return *camera_; }
    /// Those of the dataset's exposures that the camera has for this scene.
    [[nodiscard]] const std::vector<Exposure>& offered() const { return offered_; }
    Shelf& shelf() { return shelf_; }
    ViewCache& cache() { return cache_; }
    void save_to_cache();

    /// These two are cached, so that a warm run opens no photograph.
    Exposure meter(Metering metering, double compensation_stops, int take);
    double megapixels(const ViewRecipe& view);
    Image render(const Shot& shot);
    /// The time spent in the camera so far.
    [[nodiscard]] double camera_s() const { return camera_s_; }

    /// Throws what went wrong with the data, if anything did. A plugin must not take the blame for that, or hide it.
    void rethrow_fault() const;

private:
    template <typename Use>
    auto use_camera(Use use);
    Shelf& frame_shelf() { return unseeded_shelf_ ? *unseeded_shelf_ : shelf_; }
    double remember_size(const Hash& frame_key, const std::function<Image()>& frame);

    Random random_;
    int repeat_;
    std::unique_ptr<Camera> camera_;
    std::vector<Exposure> offered_;
    Shelf shelf_;
    std::optional<Shelf>
        unseeded_shelf_;  // A recording's frames and plain views are the same for every seed and repeat.
    ViewCache cache_;
    std::deque<std::pair<Hash, Image>> rendered_;
    std::size_t rendered_px_ = 0;
    double camera_s_ = 0;
    std::exception_ptr fault_;
};

}  // namespace bracket
