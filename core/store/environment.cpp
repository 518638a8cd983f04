#include "core/store/environment.hpp"

#include <cstdlib>

namespace bracket {
namespace fs = std::filesystem;

std::optional<std::string> environment(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0') return std::nullopt;
    return value;
}

fs::path user_cache_folder() {
    return environment("XDG_CACHE_HOME").value_or(environment("HOME").value_or(".") + "/.cache");
}

fs::path cache_folder() { return environment("BRACKET_CACHE").value_or(user_cache_folder() / "bracket"); }

}  // namespace bracket
