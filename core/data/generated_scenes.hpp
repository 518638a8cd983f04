#pragma once

#include <filesystem>

namespace bracket {

/// A folder of OpenEXR scenes in twelve classes, such as red_star, made in the cache on first use. Each is a coloured
/// shape before a distant background with a lamp in it. Their brightness spreads over twelve stops.
std::filesystem::path generated_scenes(int count, int seed);

}  // namespace bracket
