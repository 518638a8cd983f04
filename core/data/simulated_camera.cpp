#include "core/data/simulated_camera.hpp"

#include <optional>

#include "core/store/code_version.hpp"
#include "sensors/camera/studio.hpp"

namespace bracket {
namespace {

class SimulatedCamera final : public Camera {
public:
    SimulatedCamera(const Studio& studio, const Hash& studio_key, const Photo& photo, const std::string& light)
        : studio_(&studio),
          photo_(photo),
          light_(light),
          key_(hash_of(code_version::frames, studio_key, photo.content, light)) {}

    [[nodiscard]] Hash key() const override { return key_; }
    [[nodiscard]] Hash key(const Shot& shot) const override {
        return hash_of(key_, shot.exposure.iso, shot.exposure.shutter_s, shot.exposure.f_number, shot.noise.key());
    }
    [[nodiscard]] bool offers(const Exposure& /*exposure*/) const override { return true; }
    void check(const Exposure& exposure) const override { studio_->camera.check(exposure); }
    void check_auto(Metering /*metering*/, double /*compensation_stops*/) const override {}
    Exposure meter(Metering metering, double compensation_stops, int /*take*/) override {
        return simulator().meter(metering, compensation_stops);
    }
    Image capture(const Shot& shot) override { return simulator().capture(shot.exposure, shot.noise); }

private:
    Simulator& simulator() {
        if (simulator_) return *simulator_;
        auto pointed = studio_->point_at(photo_.file, light_);
        refuse_changed(photo_.file, photo_.content, hash_photo(photo_.file));
        return simulator_.emplace(std::move(pointed));
    }

    const Studio* studio_;
    Photo photo_;
    std::string light_;
    Hash key_;
    std::optional<Simulator> simulator_;
};

}  // namespace

std::unique_ptr<Camera> simulated_camera(const Studio& studio, const Hash& studio_key, const Photo& photo,
                                         const std::string& light) {
    return std::make_unique<SimulatedCamera>(studio, studio_key, photo, light);
}

}  // namespace bracket
