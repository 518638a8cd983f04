#pragma once

#include "core/data/dataset.hpp"
#include "core/model/model.hpp"
#include "core/plan/method.hpp"
#include "sensors/io/setting.hpp"

namespace bracket {

/// A scenario file whose keys, plugins and parameters have all been checked. No model or photograph has been opened.
class Scenario {
    Setting settings_;  // First, because the members below point into it.

public:
    /// `assignments` are "KEY=VALUE". If `only` is not empty, the other methods are left alone.
    Scenario(const std::filesystem::path& file, const std::vector<std::string>& assignments,
             const std::vector<std::string>& only = {});
    Scenario(const Scenario&) = delete;
    Scenario& operator=(const Scenario&) = delete;
    ~Scenario() = default;

    /// The scenario with every default filled in.
    [[nodiscard]] std::string resolved() const { return settings_.to_toml(); }

    int seed;
    ModelSettings model;
    std::optional<std::filesystem::path> source;
    DataSettings data;
    std::vector<Method> methods;
};

}  // namespace bracket
