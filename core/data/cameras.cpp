#include "core/data/cameras.hpp"

#include <optional>

#include "core/store/code_version.hpp"
#include "sensors/base/error.hpp"
#include "sensors/camera/simulator.hpp"

namespace bracket {
namespace {

class SimulatedCamera final : public Camera {
public:
    SimulatedCamera(const Studio& studio, const Photo& photo, const std::string& light)
        : studio_(&studio),
          file_(photo.file),
          light_(light),
          key_(hash_of(code_version::frames, studio.files, photo.content, light)) {}

    [[nodiscard]] Hash key() const override { return key_; }
    [[nodiscard]] Hash key(const Shot& shot) const override {
        return hash_of(key_, shot.exposure.iso, shot.exposure.shutter_s, shot.exposure.f_number, shot.noise.key());
    }
    void check(const Exposure& exposure) const override { studio_->camera.check(exposure); }
    Exposure meter(Metering metering) override { return simulator().meter(metering); }
    Image capture(const Shot& shot) override { return simulator().capture(shot.exposure, shot.noise); }

private:
    Simulator& simulator() {
        const auto& rig = studio_->rig;
        if (!simulator_)
            return simulator_.emplace(studio_->camera, rig.stage(read_image(file_), rig.light(light_)), rig.binning);
        return *simulator_;
    }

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
    Exposure meter(Metering /*metering*/) override { return {}; }
    Image capture(const Shot& /*shot*/) override { return read_image(file_); }

private:
    std::filesystem::path file_;
    Hash key_;
};

}  // namespace

Studio::Studio(const std::filesystem::path& camera_file, const std::filesystem::path& rig_file)
    : camera(CameraProfile::load(camera_file)),
      rig(Rig::load(rig_file)),
      files(hash_of(hash_file(camera_file), hash_file(rig_file))) {}

std::unique_ptr<Camera> simulated_camera(const Studio& studio, const Photo& photo, const std::string& light) {
    return std::make_unique<SimulatedCamera>(studio, photo, light);
}

std::unique_ptr<Camera> no_camera(const Photo& photo) { return std::make_unique<NoCamera>(photo); }

}  // namespace bracket
