#pragma once

#include <functional>
#include <stdexcept>
#include <string_view>

#include "core/plugin/catalogue.hpp"

namespace bracket {

/// What a plugin threw, with its name and where it was.
class PluginFailure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Runs a plugin's code, and turns whatever it throws into a PluginFailure. If it crashes the process, the plugin and
/// `where` are printed on the way down.
void call_plugin(const PluginFile& plugin, std::string_view where, const std::function<void()>& call);

}  // namespace bracket
