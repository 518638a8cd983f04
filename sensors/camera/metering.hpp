#pragma once

#include "sensors/camera/profile.hpp"
#include "sensors/scene/scene.hpp"

namespace bracket {

/// The camera's light meter, which sees the subject and its surroundings.
class LightMeter {
public:
    LightMeter(const Scene& scene, const Sensor& sensor);

    /// The luminance that is to become mid-grey.
    [[nodiscard]] double read_cd_m2(Metering metering) const;

private:
    cv::Mat1f subject_cd_m2_;  // A thumbnail.
    cv::Size2d subject_size_;  // In units in which the frame's area is 1.
    cv::Size2d frame_size_;
    double surround_cd_m2_;
};

/// The exposure that renders this luminance as mid-grey, or the nearest that the camera can reach. As the light falls
/// it opens the lens, slows the shutter to the hand-held limit, raises the ISO, then slows further.
Exposure program_exposure(double luminance_cd_m2, const CameraProfile& camera);

}  // namespace bracket
