#include "core/run/stage.hpp"

#include <cstring>

namespace bracket {

Stage::Stage(const Plan& plan, const Photo& scene, const std::string& light, int repeat)
    : random_(Random(plan.seed).at(scene.id).at(light).at(repeat)),
      camera_(plan.dataset.camera(scene, light)),
      shelf_("episodes", hash_of(plan.model->encoding_key(), camera_->key(), random_.key())),
      cache_(*plan.encoder, shelf_) {}

template <typename Use>
auto Stage::use_camera(Use use) {
    try {
        return use();
    } catch (...) {
        fault_ = std::current_exception();
        throw;
    }
}

Exposure Stage::meter(Metering metering, double compensation_stops) {
    const auto& bytes = shelf_.find_or_make(hash_of("metered", metering, compensation_stops), [&] {
        const auto exposure = use_camera([&] { return camera_->meter(metering, compensation_stops); });
        return std::string(reinterpret_cast<const char*>(&exposure), sizeof exposure);
    });
    Exposure exposure;
    std::memcpy(&exposure, bytes.data(), sizeof exposure);
    return exposure;
}

Image Stage::render(const Shot& shot) {
    auto& image = rendered_[camera_->key(shot)];
    if (image.empty()) image = use_camera([&] { return camera_->capture(shot); });
    return image;
}

void Stage::rethrow_fault() const {
    if (fault_) std::rethrow_exception(fault_);
}

}  // namespace bracket
