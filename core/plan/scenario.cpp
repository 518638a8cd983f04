#include "core/plan/scenario.hpp"

#include <algorithm>
#include <format>

#include "core/model/templates.hpp"

namespace bracket {
namespace {

Setting read_settings(const std::filesystem::path& file, const std::vector<std::string>& assignments) {
    auto settings = Setting::load(file);
    for (const auto& assignment : assignments) settings.assign(assignment, "--set");
    // A misspelt table would otherwise show up as a key that is missing from the right one.
    for (const char* key : {"seed", "plugins", "model", "data", "camera", "rig", "exposures", "views", "method"})
        settings.find(key);
    settings.refuse_unknown_keys("key", /*nested=*/false);
    return settings;
}

ModelSettings read_model(Setting& table) {
    const ModelSettings defaults;
    const auto& name = table.get("name", defaults.name);
    return {.name = name.text(),
            .revision = table.get("revision", defaults.revision).text(),
            .precision = table.get("precision", defaults.precision).choice({"auto", "fp32", "bf16", "fp16", "int8"}),
            .base = name.folder()};
}

Catalogue read_catalogue(Setting& settings) {
    std::vector<std::filesystem::path> folders;
    if (auto* listed = settings.find("plugins")) {
        for (const auto* folder : listed->list()) folders.push_back(folder->path());
    }
    return Catalogue(folders);
}

}  // namespace

Scenario::Scenario(const std::filesystem::path& file, const std::vector<std::string>& assignments,
                   const std::vector<std::string>& only)
    : settings_(read_settings(file, assignments)),
      seed(settings_.get("seed", 0).integer(Range::not_negative)),
      model(read_model(settings_.table("model"))),
      data(settings_) {
    if (const auto* given = settings_.table("model").find("source")) source = given->path();
    const auto defaults = MethodDefaults{.templates = {default_template()}}.overridden(
        settings_.table("views"), settings_.table("model"), settings_.table("data"));
    const auto catalogue = read_catalogue(settings_);

    auto& tables = settings_.at("method");
    if (tables.is_table()) tables.fail("write [[method]], with two pairs of brackets");
    std::vector<std::string> names;
    for (auto* table : tables.list()) {
        const auto name = Method::name_in(*table);
        if (std::ranges::count(names, name) > 0)
            table->fail(std::format("two methods are named '{}'; give one a `name`", name));
        names.push_back(name);
        // A method that is left out must not even be loaded: it may be the one that crashes.
        if (only.empty() || std::ranges::count(only, name) > 0) {
            methods.emplace_back(*table, defaults, catalogue, data.exposures().size());
        } else {
            table->accept_all_keys();
        }
    }
    settings_.refuse_unknown_keys();
    for (const auto& name : only) {
        if (std::ranges::count(names, name) == 0) throw InputError("--only: " + unknown_name("method", name, names));
    }
}

}  // namespace bracket
