#pragma once

#include "core/api/plugin.hpp"
#include "core/plugin/catalogue.hpp"

namespace bracket {

class Setting;

/// A parameter as its plugin declared it, in words.
struct Declaration {
    std::string name;
    std::string type;
    std::string fallback;
    std::string allowed;
    std::string help;
};

/// A plugin that has been made with some parameters.
struct PluginInstance {
    /// Throws InputError if `parameters` has a key that the plugin did not declare, or a value that does not fit.
    PluginInstance(const PluginFile& library, Setting& parameters);

    /// Another, with the same parameters, that has not been prepared.
    [[nodiscard]] PluginInstance fresh() const;

    [[nodiscard]] const CapturePolicy* policy() const { return dynamic_cast<const CapturePolicy*>(plugin.get()); }
    [[nodiscard]] const Predictor* predictor() const { return dynamic_cast<const Predictor*>(plugin.get()); }

    PluginFile source;
    std::shared_ptr<Plugin> plugin;
    std::vector<Declaration> declarations;
    Hash hash;  ///< of the library, the parameters' values and the content of the files that they name

private:
    std::shared_ptr<Setting> parameters_;
};

}  // namespace bracket
