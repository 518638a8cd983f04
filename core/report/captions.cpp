#include "core/report/captions.hpp"

#include <algorithm>
#include <format>

#include "core/report/text.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

bool all_have(const Entries& entries, std::string_view key, const std::string& value) {
    return std::ranges::all_of(entries, [&](const Entry* entry) {
        const auto* own = entry->swept_value(key);
        return own != nullptr && *own == value;
    });
}

}  // namespace

std::string caption_of(const Entries& entries) {
    if (entries.empty()) return "";
    const auto either = [&](std::size_t fact) { return join(values_of(entries, fact), " or "); };
    std::vector<std::string> sources;
    const auto data = [](const Entry& entry) {
        const auto& facts = entry.facts;
        return (facts[Fact::captures] == "none" ? "plain photographs" : facts[Fact::captures] + " captures") +
               (facts[Fact::dataset].empty() ? "" : " of " + facts[Fact::dataset]) +
               (facts[Fact::subset].empty() ? "" : std::format(" (subset: {})", facts[Fact::subset]));
    };
    for (const auto& group : group_by(entries, data)) {
        const bool has_lights = group.front()->facts[Fact::captures] != "none";
        sources.push_back(data(*group.front()) +
                          (has_lights ? " under " + join(values_of(group, Fact::lights), " or ") : ""));
    }
    return std::format("{}, {} classes, {}; {} on {}, {} thread{}", either(Fact::model), either(Fact::classes),
                       join(sources, ", or "), either(Fact::precision), either(Fact::device), either(Fact::threads),
                       either(Fact::threads) == "1" ? "" : "s");
}

std::string shared_settings_of(const Entries& entries) {
    std::vector<std::string> settings;
    for (const auto& [key, value] : entries.front()->swept) {
        if (all_have(entries, key, value)) settings.push_back(std::format("{} = {}", key, value));
    }
    return join(settings);
}

std::string full_caption_of(const Entries& entries) {
    const auto settings = shared_settings_of(entries);
    const auto by_size = group_by(entries, [](const Entry& entry) { return std::to_string(entry.score.scenes); });
    std::vector<std::string> sizes;
    for (const auto& group : by_size) sizes.push_back(std::to_string(group.front()->score.scenes));
    const auto seeds = entries.front()->runs.size();
    return std::format("{}; {} scenes{}{}.", caption_of(entries), join(sizes, " or "),
                       seeds > 1 ? std::format(", mean of {} seeds", seeds) : "",
                       settings.empty() ? "" : "; " + settings);
}

std::vector<std::string> labels_of(const Entries& entries) {
    std::vector<std::size_t> differing;
    for (std::size_t fact = 0; fact < all_facts.size(); ++fact) {
        if (needs_column(entries, fact)) differing.push_back(fact);
    }
    std::vector<std::string> labels;
    for (const auto* entry : entries) {
        const auto own_prefix = std::format("method.{}.", entry->method);
        std::vector<std::string> parts;
        for (const auto& [key, value] : entry->swept) {
            if (!all_have(entries, key, value))
                parts.push_back(
                    std::format("{} {}", key.substr(key.starts_with(own_prefix) ? own_prefix.size() : 0), value));
        }
        for (const auto fact : differing)
            parts.push_back(std::format("{} {}", all_facts.at(fact).name, entry->facts.at(fact)));
        labels.push_back(parts.empty() ? entry->method : std::format("{} ({})", entry->method, join(parts)));
    }
    return labels;
}

std::string spell_exposure(const RunResults& run, int number) {
    return std::format("ISO {}, {} s, {}", spell_iso(run.isos.at(number - 1)),
                       spell_shutter(run.shutters_s.at(number - 1)), spell_aperture(run.apertures.at(number - 1)));
}

}  // namespace bracket
