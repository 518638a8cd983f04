#pragma once

#include "sensors/camera/profile.hpp"
#include "sensors/scene/scene.hpp"

namespace bracket {

/// The luminance that the light meter reads.
double meter_cd_m2(const Scene& scene, Metering metering);

/// The exposure that renders this luminance as mid-grey, or the nearest that the camera can reach.
/// As the light falls it opens the lens, slows the shutter to the hand-held limit, raises the ISO, then slows further.
Exposure program_exposure(double luminance_cd_m2, const CameraProfile& camera);

}  // namespace bracket
