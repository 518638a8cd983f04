#pragma once

#include "core/results/results.hpp"

namespace bracket {

struct Plan;

/// Thumbnails of the very captures that the methods saw, for a seeded sample of scenes. They are cached.
std::vector<GalleryScene> make_gallery(const Plan& plan, int scene_count, bool with_manual_shots);

}  // namespace bracket
