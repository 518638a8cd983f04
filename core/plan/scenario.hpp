#pragma once

#include <list>

#include "core/data/data_settings.hpp"
#include "core/model/model.hpp"
#include "core/plan/method.hpp"
#include "sensors/io/setting.hpp"

namespace bracket {

/// A scenario's settings at one point of its sweep.
struct Point {
    Setting settings;
    Swept shared;                  ///< the keys that decide the conditions
    std::vector<Swept> by_method;  ///< all that bear on each [[method]]; or none
};

/// Methods that run under the same conditions: one model, dataset and seed. Its keys, plugins and parameters have all
/// been checked. No model or photograph has been opened.
class Scenario {
    std::list<Point> points_;  // First, because the members below point into it.

public:
    /// The points differ only in their methods and views. If `only` is not empty, other methods are left alone.
    Scenario(std::list<Point> points, const std::vector<std::string>& only);
    /// A file with no sweep. `assignments` are "KEY=VALUE".
    Scenario(const std::filesystem::path& file, const std::vector<std::string>& assignments);
    Scenario(const Scenario&) = delete;
    Scenario& operator=(const Scenario&) = delete;
    ~Scenario() = default;

    /// The first point, with every default filled in.
    [[nodiscard]] const Setting& resolved() const { return points_.front().settings; }
    [[nodiscard]] const Swept& swept() const { return points_.front().shared; }

    int seed;
    ModelSettings model;
    std::optional<std::filesystem::path> source;
    DataSettings data;
    Hash data_key;  ///< equal for the scenarios of one sweep that have the same data
    MethodDefaults defaults;
    std::vector<Method> methods;
    std::vector<std::string> method_names;  ///< with those that `only` leaves out
    bool has_oracles = false;
    int gallery_scenes = 0;

private:
    void read_methods(Point& point, const Catalogue& catalogue, const std::vector<std::string>& only);
};

}  // namespace bracket
