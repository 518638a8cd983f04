#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace bracket {

/// The value of an environment variable, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

/// $XDG_CACHE_HOME, or ~/.cache.
std::filesystem::path user_cache_folder();

/// $BRACKET_CACHE, or Bracket's folder in that.
std::filesystem::path cache_folder();

}  // namespace bracket
