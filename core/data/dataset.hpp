#pragma once

#include <limits>
#include <map>
#include <memory>
#include <set>

#include "core/data/classes.hpp"
#include "core/data/photos.hpp"
#include "core/data/recorded_data.hpp"

namespace bracket {

struct Studio;

/// What a run may shoot. It has no labels.
struct Dataset {
    std::vector<Photo> scenes;  ///< a recorded scene's `content` is that of the photograph it shows, if that is known
    std::vector<std::string> lights;
    std::map<std::string, std::string> dealt_lights;  ///< by scene id, if each scene is seen under only one
    std::vector<Exposure> exposures;
    std::shared_ptr<const Studio> studio;  ///< one of these two is null
    std::shared_ptr<const RecordedData> recording;
    Hash studio_key;

    std::string name;
    std::string captures;  ///< "simulated", "real", or "none" for plain photographs
    std::string subset;    ///< why this is not the whole dataset, or empty
    std::string studio_values;
    double shot_overhead_s = std::numeric_limits<double>::quiet_NaN();
    std::filesystem::path source;  ///< its own photographs for source statistics, if it should have some

    DeclaredCoding coding;

    /// A scene may have been dealt one light, or recorded under only some.
    [[nodiscard]] bool has(const Photo& scene, const std::string& light) const;
    [[nodiscard]] std::unique_ptr<Camera> camera(const Photo& scene, const std::string& light) const;
    /// Counted from 1, or 0 if it is not one of `exposures`.
    [[nodiscard]] int number_of(const Exposure& exposure) const;
    /// How many auto shots every recorded episode has, and at least 1.
    [[nodiscard]] int auto_shot_count() const;
    /// The content of every file that it is made of.
    [[nodiscard]] std::set<Hash> pictures() const;
    /// Of all that decides the episodes under one light. No path goes into it.
    [[nodiscard]] Hash hash(const std::string& light) const;
};

/// The answers, which no episode can reach.
struct Labels {
    Classes classes;
    std::vector<int> of_scene;
};

}  // namespace bracket
