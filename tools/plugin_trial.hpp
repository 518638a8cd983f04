#pragma once

#include <string>
#include <vector>

namespace bracket {

struct PluginInstance;

/// Runs a plugin through the real harness on a tiny CLIP, prints a verdict for each check, and returns whether all
/// passed. `parameters` are "KEY=VALUE". Throws InputError if the plugin refuses to start.
bool try_plugin(const PluginInstance& plugin, const std::vector<std::string>& parameters);

}  // namespace bracket
