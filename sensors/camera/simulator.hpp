#pragma once

#include <map>

#include "sensors/camera/profile.hpp"
#include "sensors/scene/scene.hpp"

namespace bracket {

/// The whole chain, for one camera pointed at one scene. Use it from one thread at a time.
class Simulator {
public:
    Simulator(CameraProfile camera, Scene scene, int binning);

    [[nodiscard]] Exposure meter(Metering metering) const;

    /// The subject's crop of the RAW frame. The same `noise` gives the same frame.
    Raw expose(const Exposure& exposure, const Random& noise);

    Image capture(const Exposure& exposure, const Random& noise) { return isp_.develop(expose(exposure, noise)); }

private:
    CameraProfile camera_;
    Scene scene_;
    int binning_;
    Isp isp_;
    cv::Mat3f projected_cd_m2_;
    std::map<double, cv::Mat1f> mosaics_by_f_number_;  // The optics do not depend on ISO or shutter.
};

}  // namespace bracket
