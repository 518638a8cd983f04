#pragma once

#include <functional>
#include <stdexcept>
#include <string_view>

#include "core/plugin/catalogue.hpp"

namespace bracket {

/// What a plugin threw, with its name and where it was.
class PluginFailure : public std::runtime_error {
public:
    PluginFailure(const std::string& message, bool refusal) : std::runtime_error(message), is_refusal(refusal) {}

    bool is_refusal;  ///< whether it was an InputError, which blames the input and not the plugin
};

/// Runs a plugin's code, and turns whatever it throws into a PluginFailure. If it crashes the process, the plugin and
/// `where` are printed on the way down.
void call_plugin(const PluginFile& plugin, std::string_view where, const std::function<void()>& call);

}  // namespace bracket
