
#include <format>
#include <iostream>

#include "core/plugin/instance.hpp"
#include "core/report/text.hpp"
#include "core/store/progress.hpp"
#include "sensors/io/setting.hpp"
#include "tools/command.hpp"
#include "tools/plugin_trial.hpp"

namespace bracket {
namespace {

PluginInstance with_defaults(const PluginFile& file) {
    Setting no_parameters;
    return {file, no_parameters};
}

std::string role_of(const PluginInstance& instance) {
    if (instance.policy() == nullptr) return "predictor";
    return instance.predictor() == nullptr ? "policy" : "policy and predictor";
}

std::string as_text(const PluginInstance& instance) {
    const auto& plugin = instance.source;
    auto text =
        std::format("{}: {}\n{}.\nFrom {}\n", plugin.name, role_of(instance), plugin.summary, plugin.file.string());
    for (const auto& [name, type, fallback, allowed, help] : instance.declarations) {
        text +=
            std::format("\n  {}.{}{}  ({}{})\n      {}\n", plugin.name, name, fallback.empty() ? "" : " = " + fallback,
                        type, allowed.empty() ? "" : ": " + allowed, help);
    }
    return text;
}

std::string as_markdown(const PluginInstance& instance) {
    auto text = std::format("\n## {}\n\nA {}. {}.\n", instance.source.name, role_of(instance),
                            escape_markdown(instance.source.summary));
    if (!instance.declarations.empty())
        text += "\n| Parameter | Type | Default | Allowed | Meaning |\n|---|---|---|---|---|\n";
    for (const auto& [name, type, fallback, allowed, help] : instance.declarations) {
        text += std::format("| `{}` | {} | {} | {} | {} |\n", name, type, escape_markdown(fallback),
                            escape_markdown(allowed), escape_markdown(help));
    }
    return text;
}

int plugins(const Arguments& arguments) {
    const auto folders = arguments.all("path");
    const Catalogue catalogue({folders.begin(), folders.end()});
    const bool markdown = arguments.choice("format", {"text", "markdown"}) == "markdown";
    if (arguments.has("test")) {
        if (arguments.operands.empty()) throw InputError("--test needs a plugin's name");
        return try_plugin(with_defaults(catalogue.find(arguments.operands.front())), arguments.all("set")) ? 0 : 1;
    }
    if (!arguments.operands.empty()) {
        const auto instance = with_defaults(catalogue.find(arguments.operands.front()));
        std::cout << (markdown ? as_markdown(instance) : as_text(instance));
        return 0;
    }
    if (markdown) {
        std::cout << "# Plugin reference\n\n`bracket plugins --format markdown` writes this page from the plugins' own "
                     "declarations.\n"
                     "In a scenario, a parameter goes under its plugin's name, as in `zero.keep = 0.1`.\n";
    }
    for (const auto& file : catalogue.all()) {
        if (!file.problem.empty()) continue;
        try {
            const auto instance = with_defaults(file);
            std::cout << (markdown ? as_markdown(instance)
                                   : std::format("{:<13} {:<21} {}\n", file.name, role_of(instance), file.summary));
        } catch (const InputError& error) {
            tell(std::string("warning: ") + error.what());
        }
    }
    return 0;
}

const bool registered = add_command(
    {.name = "plugins",
     .operands = "[NAME]",
     .summary = "Lists the plugins, describes one, or tests one",
     .options = {{"test", "", "checks determinism, degenerate frames, and saving and restoring state, on a tiny CLIP"},
                 {"set", "KEY=VALUE", "a parameter for --test, such as keep=0.5", true},
                 {"path", "DIR", "another folder of plugins", true},
                 {"format", "FORMAT", "text (the default) or markdown"}},
     .examples = {"bracket plugins mvp", "bracket plugins --test soft-vote --path soft-vote/build"},
     .run = plugins});

}  // namespace
}  // namespace bracket
