#include "core/plan/sweep.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <format>
#include <set>

namespace bracket {
namespace {

constexpr std::size_t point_limit = 4096;

struct Axis {
    std::string key;
    std::vector<Setting*> values;

    /// Whether it leaves the model, the data and the seed alone.
    [[nodiscard]] bool is_of_methods() const { return key.starts_with("method.") || key.starts_with("views."); }
};

std::string plain_key(std::string key) {
    std::erase_if(key, boost::is_any_of("\"' "));
    return key;
}

/// Without quotes, TOML reads a dotted key as nested tables. A later spelling of a key replaces an earlier one.
void collect_axes(Setting& table, const std::string& prefix, std::vector<Axis>& axes) {
    for (auto* entry : table.items()) {
        const auto key = prefix + boost::trim_copy_if(entry->key(), boost::is_any_of("\"'"));
        if (entry->is_table()) {
            collect_axes(*entry, key + '.', axes);
            continue;
        }
        std::erase_if(axes, [&](const Axis& axis) { return axis.key == key; });
        std::set<std::string> seen;
        for (const auto* value : axes.emplace_back(key, entry->list()).values) {
            if (!seen.insert(value->full_spelling()).second) value->fail(value->full_spelling() + " is listed twice");
        }
    }
}

std::vector<Axis> read_axes(Setting& sweep, const std::vector<std::string>& assignments) {
    std::vector<Axis> axes;
    collect_axes(sweep, "", axes);
    for (const auto& assignment : assignments) {
        const auto fixed = plain_key(assignment.substr(0, assignment.find('=')));
        std::erase_if(axes, [&](const Axis& axis) { return (plain_key(axis.key) + '.').starts_with(fixed + '.'); });
        for (const auto& axis : axes) {
            if (fixed.starts_with(plain_key(axis.key) + '.'))
                throw InputError(std::format("--set {}: the sweep replaces the whole of {}", fixed, axis.key));
        }
    }
    double points = 1;
    for (const auto& axis : axes) points *= static_cast<double>(axis.values.size());
    if (points > point_limit) sweep.fail(std::format("it has {} points, and the limit is {}", points, point_limit));
    // The first axis changes slowest, and a model takes the longest to load.
    std::ranges::stable_sort(
        axes, {}, [](const Axis& axis) { return std::pair(axis.is_of_methods(), !axis.key.starts_with("model.")); });
    return axes;
}

/// The name of the method that a key belongs to, or else nothing. Names may have dots.
std::string owner_of(const std::string& key, const std::vector<std::string>& names) {
    std::string owner;
    for (const auto& name : names) {
        if ((key + '.').starts_with("method." + name + '.') && name.size() > owner.size()) owner = name;
    }
    return owner;
}

Point point_at(const Setting& settings, const std::vector<Axis>& axes, std::size_t number) {
    Point point{.settings = settings};
    std::vector<std::string> names;
    if (auto* methods = point.settings.find("method"); methods != nullptr && !methods->is_table()) {
        for (const auto* table : methods->items()) names.push_back(table->name_in_list());
    }
    std::vector<const Setting*> values(axes.size());
    for (auto index = axes.size(); index-- > 0; number /= axes[index].values.size())
        values[index] = axes[index].values[number % axes[index].values.size()];

    // A key that renames a method comes after those that address it by its old name.
    for (const bool renames : {false, true}) {
        for (std::size_t index = 0; index < axes.size(); ++index) {
            const auto& key = axes[index].key;
            const bool is_name = key.starts_with("method.") && (key.ends_with(".use") || key.ends_with(".name"));
            if (is_name == renames) point.settings.assign(key, *values[index]);
        }
    }
    point.by_method.resize(names.size());
    for (std::size_t index = 0; index < axes.size(); ++index) {
        const auto add_to = [&](Swept& swept) {
            swept.keys.push_back(axes[index].key);
            swept.values.push_back(values[index]->full_spelling());
        };
        if (!axes[index].is_of_methods()) add_to(point.shared);
        const auto owner = owner_of(axes[index].key, names);
        for (std::size_t method = 0; method < names.size(); ++method) {
            if (owner.empty() || owner == names[method]) add_to(point.by_method[method]);
        }
    }
    return point;
}

}  // namespace

Sweep::Sweep(const Request& request) {
    auto settings = Setting::load(request.file, request.copied_from);
    for (const auto& assignment : request.assignments) settings.assign(assignment, "--set");
    auto table = settings.table("sweep");
    settings.erase("sweep");
    const auto axes = read_axes(table, request.assignments);

    std::size_t conditions = 1;
    std::size_t points_each = 1;
    for (const auto& axis : axes) (axis.is_of_methods() ? points_each : conditions) *= axis.values.size();
    std::vector<std::string> names;
    for (std::size_t condition = 0; condition < conditions; ++condition) {
        std::list<Point> points;
        while (points.size() < points_each) {
            points.push_back(point_at(settings, axes, (condition * points_each) + points.size()));
            if (!request.copied_from.empty()) points.back().settings.erase("plugins");
        }
        const auto& scenario = scenarios.emplace_back(std::move(points), request.only);
        std::ranges::copy_if(scenario.method_names, std::back_inserter(names),
                             [&](const std::string& name) { return std::ranges::count(names, name) == 0; });
        if (scenario.methods.empty()) scenarios.pop_back();
    }
    for (const auto& name : request.only) {
        if (std::ranges::count(names, name) == 0)
            throw InputError("--only chooses among the scenario's [[method]] tables: " +
                             unknown_name("method", name, names));
    }
    auto first = scenarios.front().resolved();
    for (const auto& [key, values] : axes) first.table("sweep").set_list(key, values);
    resolved = first.to_toml();
}

}  // namespace bracket
