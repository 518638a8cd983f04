#pragma once

#include "core/store/hash.hpp"
#include "sensors/base/random.hpp"
#include "sensors/io/image.hpp"

namespace bracket {

struct Shot {
    Exposure exposure;
    bool is_auto = false;
    Random noise{0};  ///< for a simulated camera
    int take = 0;     ///< for a recorded one: which of its captures of this kind, going round if there are fewer
};

/// A camera pointed at one scene under one light. It opens no file until it is asked to meter or capture.
/// Use it from one thread at a time.
class Camera {
public:
    Camera() = default;
    Camera(const Camera&) = delete;
    Camera& operator=(const Camera&) = delete;
    virtual ~Camera() = default;

    /// Stands for the scene, the light, the camera and our code for them.
    [[nodiscard]] virtual Hash key() const = 0;
    /// Stands for the pixels of a shot.
    [[nodiscard]] virtual Hash key(const Shot& shot) const = 0;

    /// Whether it has one of the dataset's exposures for this scene.
    [[nodiscard]] virtual bool offers(const Exposure& exposure) const = 0;
    /// These throw InputError, with the reason, if the camera cannot take such a shot.
    virtual void check(const Exposure& exposure) const = 0;
    virtual void check_auto(Metering metering, double compensation_stops) const = 0;

    /// What auto-exposure would choose, with NaN for what is not known.
    virtual Exposure meter(Metering metering, double compensation_stops, int take) = 0;
    virtual Image capture(const Shot& shot) = 0;
};

}  // namespace bracket
