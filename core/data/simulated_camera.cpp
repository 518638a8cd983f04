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
          file_(photo.file),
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
    Simulator& simulator() { return simulator_ ? *simulator_ : simulator_.emplace(studio_->point_at(file_, light_)); }

    const Studio* studio_;
    std::filesystem::path file_;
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
