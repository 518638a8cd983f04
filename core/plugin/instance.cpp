#include "core/plugin/instance.hpp"

#include <algorithm>
#include <format>

#include "core/plugin/guard.hpp"
#include "sensors/io/setting.hpp"

namespace bracket {
namespace {

class ScenarioParameters final : public Parameters {
public:
    ScenarioParameters(Setting& table, PluginInstance& instance) : table_(&table), instance_(&instance) {}

    double number(const std::string& name, double fallback, Range range, const std::string& help) override {
        return declare({name, "number", std::format("{}", fallback), to_string(range), help},
                       table_->get(name, fallback).number(range));
    }

    int integer(const std::string& name, int fallback, Range range, const std::string& help) override {
        return declare({name, "integer", std::to_string(fallback), to_string(range), help},
                       table_->get(name, fallback).integer(range));
    }

    std::vector<int> integers(const std::string& name, const std::vector<int>& fallback, Range range,
                              const std::string& help) override {
        std::vector<int> values;
        auto& given = table_->get_list(name, {fallback.begin(), fallback.end()});
        for (const auto* item : fallback.empty() && !given.is_table() ? given.items() : given.list())
            values.push_back(item->integer(range));
        std::vector<std::string> words(fallback.size());
        std::ranges::transform(fallback, words.begin(), [](int value) { return std::to_string(value); });
        return declare({name, "integers", "[" + join(words) + "]", to_string(range), help}, values);
    }

    bool flag(const std::string& name, bool fallback, const std::string& help) override {
        return declare({name, "flag", std::format("{}", fallback), "", help}, table_->get(name, fallback).flag());
    }

    std::string choice(const std::string& name, const std::vector<std::string>& choices,
                       const std::string& help) override {
        return declare({name, "choice", '"' + choices.at(0) + '"', join(choices), help},
                       table_->get(name, choices.at(0)).choice(choices));
    }

    std::optional<std::filesystem::path> file(const std::string& name, const std::string& help) override {
        const auto* given = table_->find(name);
        const auto path = given != nullptr ? std::optional(given->path()) : std::nullopt;
        declare({name, "file", "", "", help}, path ? hash_tree(*path) : Hash{});
        return path;
    }

private:
    template <typename Value>
    Value declare(Declaration declaration, Value value) {
        instance_->hash = hash_of(instance_->hash, declaration.name, value);
        instance_->declarations.push_back(std::move(declaration));
        return value;
    }

    Setting* table_;
    PluginInstance* instance_;
};

}  // namespace

PluginInstance::PluginInstance(const PluginFile& library, Setting& parameters)
    : source(library), hash(library.content) {
    ScenarioParameters reader(parameters, *this);
    try {
        call_plugin(library, "while it was being set up", [&] { plugin = library.create(reader); });
    } catch (const PluginFailure& failure) {
        throw InputError(failure.what());
    }
    parameters.refuse_unknown_keys("parameter");
    parameters_ = std::make_shared<Setting>(parameters);
}

PluginInstance PluginInstance::fresh() const { return {source, *parameters_}; }

}  // namespace bracket
