#pragma once

#include <limits>
#include <map>

#include "sensors/camera/metering.hpp"

namespace bracket {

/// The whole chain, for one camera pointed at one scene. Use it from one thread at a time. It spreads its own work
/// over OpenCV's threads, and gives the same frames with any number of them.
class Simulator {
public:
    /// If the subject covers more than `megapixels`, each rendered pixel stands for the mean of several.
    Simulator(CameraProfile camera, Scene scene, double megapixels = std::numeric_limits<double>::infinity());

    [[nodiscard]] Exposure meter(Metering metering, double compensation_stops = 0) const;

    /// The subject's crop of the RAW frame. The same `noise` gives the same frame.
    Raw expose(const Exposure& exposure, const Random& noise);
    Image capture(const Exposure& exposure, const Random& noise) {
        return isp_.develop(expose(exposure, noise), binning_);
    }

    [[nodiscard]] const Isp& isp() const { return isp_; }
    /// How many sensor pixels a rendered one spans, each way.
    [[nodiscard]] double binning() const { return binning_; }

private:
    void project(double megapixels);
    [[nodiscard]] double pitch_um() const { return camera_.sensor.pixel_pitch_um * binning_; }
    [[nodiscard]] cv::Vec2d velocity_px_s(const Random& noise) const;
    [[nodiscard]] cv::Mat1f focus(int colour, double f_number, Rows rows);
    [[nodiscard]] cv::Mat1f filtered(const Exposure& exposure, const cv::Vec2d& velocity);

    CameraProfile camera_;
    Scene scene_;
    LightMeter meter_;
    Isp isp_;
    double binning_ = 1;
    std::map<int, cv::Mat1f> planes_;  // Each filter's view of the subject, with all that no setting changes.

    // What exposures share: the optics depend on the aperture, motion on the shutter too, and nothing on the ISO.
    std::map<std::pair<int, double>, cv::Mat1f> focused_;
    std::map<std::pair<double, double>, cv::Mat1f> filtered_;
};

}  // namespace bracket
