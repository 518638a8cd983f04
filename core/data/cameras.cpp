#include "core/data/cameras.hpp"

#include <optional>

#include "core/store/code_version.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

class SimulatedCamera final : public Camera {
public:
    SimulatedCamera(const Studio& studio, const Photo& photo, const std::string& light)
        : studio_(&studio),
          file_(photo.file),
          light_(light),
          key_(hash_of(code_version::frames, studio.resolved, photo.content, light)) {}

    [[nodiscard]] Hash key() const override { return key_; }
    [[nodiscard]] Hash key(const Shot& shot) const override {
        return hash_of(key_, shot.exposure.iso, shot.exposure.shutter_s, shot.exposure.f_number, shot.noise.key());
    }
    void check(const Exposure& exposure) const override { studio_->camera.check(exposure); }
    Exposure meter(Metering metering, double compensation_stops) override {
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

class NoCamera final : public Camera {
public:
    explicit NoCamera(const Photo& photo) : file_(photo.file), key_(hash_of(code_version::frames, photo.content)) {}

    [[nodiscard]] Hash key() const override { return key_; }
    [[nodiscard]] Hash key(const Shot& /*shot*/) const override { return key_; }
    void check(const Exposure& /*exposure*/) const override {
        throw InputError("plain photographs offer no exposures");
    }
    Exposure meter(Metering /*metering*/, double /*compensation_stops*/) override { return {}; }
    Image capture(const Shot& /*shot*/) override { return read_image(file_); }

private:
    std::filesystem::path file_;
    Hash key_;
};

}  // namespace

std::unique_ptr<Camera> simulated_camera(const Studio& studio, const Photo& photo, const std::string& light) {
    return std::make_unique<SimulatedCamera>(studio, photo, light);
}

std::unique_ptr<Camera> no_camera(const Photo& photo) { return std::make_unique<NoCamera>(photo); }

}  // namespace bracket
