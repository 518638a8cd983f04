#include "core/plan/method.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <array>
#include <format>

#include "core/model/templates.hpp"
#include "sensors/io/setting.hpp"

namespace bracket {
namespace {

Budget read_budget(Setting& method, int exposure_count) {
    constexpr std::array papers_counts{0, 12, 6, 21};
    const bool has_count = method.find("budget") != nullptr;
    const auto rule = method.get_choice("candidates", has_count ? Budget::Rule::csa1 : Budget::Rule::all,
                                        {"all", "csa1", "csa2", "csa3"});
    if (rule == Budget::Rule::all && has_count)
        method.at("budget").fail("a budget needs candidates = \"csa1\", \"csa2\" or \"csa3\"");
    if (rule == Budget::Rule::all) return {};
    // A recording's exposures are not known yet, and may differ between its scenes.
    const int usual = papers_counts.at(static_cast<std::size_t>(rule));
    if (!has_count && exposure_count > 0 && usual > exposure_count) {
        method.at("candidates")
            .fail(std::format("this needs a `budget`, since there are fewer exposures than its usual {}", usual));
    }
    const Range counts{.low = 1, .high = exposure_count > 0 ? exposure_count : Range{}.high};
    return {.rule = rule, .count = method.get("budget", usual).integer(counts)};
}

std::vector<PluginInstance> read_plugins(Setting& method, const Catalogue& catalogue) {
    const auto& use = method.at("use");
    std::vector<std::string> names;
    for (auto& name : boost::split(names, use.text(), boost::is_any_of("+"))) boost::trim(name);
    if (names.size() > 2) use.fail("expected POLICY+PREDICTOR, or one of the two");
    const auto make = [&](const std::string& name) {
        return PluginInstance(use.blame([&] { return catalogue.find(name); }), method.table(name));
    };
    std::vector<PluginInstance> plugins{make(names.front())};
    if (names.back() != names.front()) plugins.push_back(make(names.back()));
    if (names.size() == 1 && plugins.front().policy() == nullptr) plugins.insert(plugins.begin(), make("auto"));
    if (names.size() == 1 && plugins.back().predictor() == nullptr) plugins.push_back(make("zero-shot"));
    if (plugins.front().policy() == nullptr)
        use.fail(std::format("'{}' is not a capture policy; the order is POLICY+PREDICTOR", names.front()));
    if (plugins.back().predictor() == nullptr)
        use.fail(std::format("'{}' is not a predictor; the order is POLICY+PREDICTOR", names.back()));
    return plugins;
}

}  // namespace

std::string Swept::after(const std::string& name) const {
    auto text = name;
    for (std::size_t index = 0; index < keys.size(); ++index) {
        const auto value = boost::replace_all_copy(values[index], "%", "%25");
        text += std::format(",{}={}", keys[index], boost::replace_all_copy(value, "/", "%2F"));
    }
    return text;
}

std::string Method::name_in(Setting& method) {
    const auto& setting = method.get("name", boost::erase_all_copy(method.at("use").text(), " "));
    const auto& name = setting.text();
    const auto is_control = [](unsigned char byte) { return byte < ' '; };
    if (name.empty() || name == "." || name.size() > 200 || name.find('/') != std::string::npos ||
        std::ranges::any_of(name, is_control)) {
        setting.fail("a name is one line of up to 200 characters, without '/'");
    }
    return name;
}

MethodDefaults MethodDefaults::overridden(Setting& views, Setting& has_templates, Setting& has_repeats) const {
    MethodDefaults result{
        .view_count = views.get("count", view_count).integer({.low = 1, .high = 4096}),
        .view_style = {.flip = views.get("flip", view_style.flip).flag(),
                       .min_area = views.get("min_area", view_style.min_area).number(Range::fraction),
                       .augment = views.get_choice("augment", view_style.augment, {"none", "augmix", "photometric"})}};
    if (const auto* given = repeats ? &has_repeats.get("repeats", *repeats) : has_repeats.find("repeats"))
        result.repeats = given->integer({.low = 1, .high = 1000});
    for (const auto* item : has_templates.get_list("templates", {templates.begin(), templates.end()}).list()) {
        const auto& text = item->text();
        std::ranges::copy(item->blame([&] { return expand_templates(text); }), std::back_inserter(result.templates));
    }
    return result;
}

Method::Method(Setting& table, const MethodDefaults& defaults, const Catalogue& catalogue, std::size_t exposure_count)
    : MethodDefaults(defaults.overridden(table.table("views"), table, table)),
      settings(&table),
      name(name_in(table)),
      plugins(read_plugins(table, catalogue)),
      budget(read_budget(table, static_cast<int>(exposure_count))) {}

Hash Method::hash() const {
    return hash_of(policy().hash, predictor().hash, view_count, view_style.flip, view_style.min_area,
                   view_style.augment, templates, budget.rule, budget.count);
}

}  // namespace bracket
