#include "core/run/stage.hpp"

#include <algorithm>
#include <cstring>

#include "core/store/stopwatch.hpp"

namespace bracket {
namespace {

template <typename Value, typename Make>
Value find_or_make(Shelf& shelf, const Hash& key, Make make) {
    const auto& bytes = shelf.find_or_make(key, [&] {
        const Value made = make();
        return std::string(reinterpret_cast<const char*>(&made), sizeof made);
    });
    Value value;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
}

}  // namespace

Stage::Stage(const Plan& plan, const Photo& scene, const std::string& light, int repeat, bool uses_cache)
    : random_(episode_random(plan.seed, scene.id, light, repeat)),
      repeat_(repeat),
      camera_(plan.dataset.camera(scene, light)),
      shelf_(uses_cache ? Shelf("episodes", hash_of(plan.model->encoding_key(), camera_->key(), random_.key()))
                        : Shelf()),
      unseeded_shelf_(uses_cache && plan.dataset.recording
                          ? std::optional(Shelf("episodes", hash_of(plan.model->encoding_key(), camera_->key())))
                          : std::nullopt),
      cache_(*plan.encoder, shelf_, frame_shelf()) {
    std::ranges::copy_if(plan.dataset.exposures, std::back_inserter(offered_),
                         [&](const Exposure& exposure) { return camera_->offers(exposure); });
}

void Stage::save_to_cache() {
    shelf_.save();
    frame_shelf().save();
}

template <typename Use>
auto Stage::use_camera(Use use) {
    try {
        decltype(use()) answer;
        camera_s_ += seconds_taken([&] { answer = use(); });
        return answer;
    } catch (...) {
        fault_ = std::current_exception();
        throw;
    }
}

Exposure Stage::meter(Metering metering, double compensation_stops, int take) {
    return find_or_make<Exposure>(frame_shelf(), hash_of("metered", metering, compensation_stops, take), [&] {
        return use_camera([&] { return camera_->meter(metering, compensation_stops, take); });
    });
}

double Stage::remember_size(const Hash& frame_key, const std::function<Image()>& frame) {
    return find_or_make<double>(frame_shelf(), hash_of("size", frame_key),
                                [&] { return static_cast<double>(frame().total()) / 1e6; });
}

double Stage::megapixels(const ViewRecipe& view) { return remember_size(view.frame_key, view.render_frame); }

Image Stage::render(const Shot& shot) {
    const auto key = camera_->key(shot);
    const auto found = std::ranges::find(rendered_, key, &std::pair<Hash, Image>::first);
    if (found != rendered_.end()) return found->second;
    // Room for 64 frames of ImageNet-ES, but not for a bracket of 26-megapixel ones.
    constexpr std::size_t most_kept_px = 100'000'000;
    for (; rendered_px_ > most_kept_px; rendered_.pop_front()) rendered_px_ -= rendered_.front().second.total();
    auto image = use_camera([&] { return camera_->capture(shot); });
    remember_size(key, [&] { return image; });
    rendered_px_ += image.total();
    rendered_.emplace_back(key, image);
    return image;
}

void Stage::rethrow_fault() const {
    if (fault_) std::rethrow_exception(fault_);
}

}  // namespace bracket
