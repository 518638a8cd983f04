#pragma once

#include <opencv2/core/mat.hpp>

namespace bracket {

/// How the subject moves across the frame, as angles at the lens.
struct Motion {
    double subject_deg_s = 0;
    double direction_deg = 0;  ///< 0 is to the right, and 90 is down
    double shake_deg_s = 0;    ///< of the camera, in a new direction for each shot
};

/// Light that goes as 1 + depth·cos(2π·2·mains·time).
struct Flicker {
    double depth = 0;
    double mains_hz = 50;
};

/// The light that reaches the lens: a subject in the middle of the frame, and even surroundings.
/// Only the subject is rendered. The surroundings matter to the light meter, and as glare.
struct Scene {
    cv::Mat3f subject_cd_m2;  ///< linear RGB with sRGB's primaries, scaled so that a grey's channels are its luminance
    double frame_fraction = 1;  ///< the share of the frame's area that the subject covers
    double surround_cd_m2 = 0;
    cv::Mat1f depth_m;  ///< at any resolution, stretched over the subject; if empty, all is in focus
    double focus_m = 1;
    double softness = 0;  ///< the sigma of a blur in the subject itself, as a share of its diagonal
    Motion motion;
    Flicker flicker;
};

}  // namespace bracket
