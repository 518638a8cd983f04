#pragma once

#include <optional>

#include "core/encode/view_cutter.hpp"
#include "core/plan/budget.hpp"
#include "core/plugin/instance.hpp"

namespace bracket {

/// The keys of a sweep, with their values at one point.
struct Swept {
    std::vector<std::string> keys;
    std::vector<std::string> values;

    /// "NAME,KEY=VALUE,...", fit to name an HDF5 group.
    [[nodiscard]] std::string after(const std::string& name) const;
};

/// What a scenario says for all its methods, and a method may say again for itself.
struct MethodDefaults {
    int view_count = 64;
    ViewStyle view_style;
    std::vector<std::string> templates;
    std::optional<int> repeats;

    /// Reads `views`, and the keys `templates` and `repeats` of the other two tables, over these values.
    [[nodiscard]] MethodDefaults overridden(Setting& views, Setting& has_templates, Setting& has_repeats) const;
};

/// One [[method]] of a scenario: a capture policy, a predictor, and how they are run.
struct Method : MethodDefaults {
    Method(Setting& table, const MethodDefaults& defaults, const Catalogue& catalogue, std::size_t exposure_count);

    static std::string name_in(Setting& method);

    [[nodiscard]] const PluginInstance& policy() const { return plugins.front(); }
    [[nodiscard]] const PluginInstance& predictor() const { return plugins.back(); }
    [[nodiscard]] bool takes_one_auto_shot() const { return policy().source.name == "auto"; }
    /// Of all that the method contributes to a result. Its name and number of repeats are not part of that.
    [[nodiscard]] Hash hash() const;

    const Setting* settings;
    std::string name;
    std::vector<PluginInstance> plugins;  ///< the policy, then the predictor unless it is the same plugin
    Budget budget;
    Swept swept;  ///< without the keys of other methods
};

}  // namespace bracket
