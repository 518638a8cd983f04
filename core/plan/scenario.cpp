#include "core/plan/scenario.hpp"

#include <algorithm>
#include <format>

#include "core/model/templates.hpp"

namespace bracket {
namespace {

std::list<Point> only_point(const std::filesystem::path& file, const std::vector<std::string>& assignments) {
    std::list<Point> points{{.settings = Setting::load(file)}};
    for (const auto& assignment : assignments) points.front().settings.assign(assignment, "--set");
    if (const auto* sweep = points.front().settings.find("sweep"))
        sweep->fail("this command takes a scenario with no sweep");
    return points;
}

/// A misspelt table would otherwise show up as a key that is missing from the right one.
std::list<Point> with_known_tables(std::list<Point> points) {
    auto& settings = points.front().settings;
    for (const char* key :
         {"seed", "plugins", "model", "data", "camera", "rig", "exposures", "views", "method", "report", "sweep"})
        settings.find(key);
    settings.refuse_unknown_keys("key", /*nested=*/false);
    return points;
}

MethodDefaults read_defaults(Setting& settings) {
    return MethodDefaults{.templates = {default_template()}}.overridden(
        settings.table("views"), settings.table("model"), settings.table("data"));
}

/// Whether the method encodes every exposure's plain view anyway, which is all that the oracles need.
bool pays_for_oracles(const Method& method) {
    const auto& policy = method.policy().source.name;
    return (policy == "lens" || policy == "mvp") && method.budget.rule == Budget::Rule::all;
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

Scenario::Scenario(const std::filesystem::path& file, const std::vector<std::string>& assignments)
    : Scenario(only_point(file, assignments), {}) {}

Scenario::Scenario(std::list<Point> points, const std::vector<std::string>& only)
    : points_(with_known_tables(std::move(points))),
      seed(points_.front().settings.get("seed", 0).integer(Range::not_negative)),
      model(read_model(points_.front().settings.table("model"))),
      data(points_.front().settings),
      defaults(read_defaults(points_.front().settings)) {
    auto& settings = points_.front().settings;
    if (const auto* given = settings.table("model").find("source")) source = given->path();
    for (const char* table : {"data", "camera", "rig", "exposures"})
        data_key = hash_of(data_key, settings.table(table).to_toml());
    const auto catalogue = read_catalogue(settings);
    for (auto& point : points_) read_methods(point, catalogue, only);

    auto& report = settings.table("report");
    const auto* oracles = report.find("oracles");
    has_oracles = oracles != nullptr ? oracles->flag() : std::ranges::any_of(methods, pays_for_oracles);
    gallery_scenes = report.get("gallery", 6).integer({.low = 0, .high = 100});
    settings.refuse_unknown_keys();
}

void Scenario::read_methods(Point& point, const Catalogue& catalogue, const std::vector<std::string>& only) {
    const auto own_defaults = read_defaults(point.settings);
    auto& tables = point.settings.at("method");
    if (tables.is_table()) tables.fail("write [[method]], with two pairs of brackets");
    std::vector<std::string> names;
    for (auto* table : tables.list()) {
        const auto swept = names.size() < point.by_method.size() ? point.by_method[names.size()] : point.shared;
        const auto name = Method::name_in(*table);
        if (std::ranges::count(names, name) > 0)
            table->fail(std::format("two methods are named '{}'; give one a `name`", name));
        names.push_back(name);
        if (std::ranges::count(method_names, name) == 0) method_names.push_back(name);
        const auto is_same = [&](const Method& other) {
            return other.name == name && other.swept.values == swept.values && other.swept.keys == swept.keys;
        };
        // A method that is left out must not even be loaded: it may be the one that crashes.
        if ((only.empty() || std::ranges::count(only, name) > 0) && std::ranges::none_of(methods, is_same)) {
            methods.emplace_back(*table, own_defaults, catalogue, data.exposures().size()).swept = swept;
        } else {
            table->accept_all_keys();
        }
    }
    tables.refuse_unknown_keys();
    point.settings.table("views").refuse_unknown_keys();
}

}  // namespace bracket
