#pragma once

#include <memory>

#include "core/data/camera.hpp"
#include "core/data/classes.hpp"
#include "core/data/photos.hpp"

namespace bracket {

class Setting;
struct Studio;

/// What a run may shoot. It has no labels.
struct Dataset {
    std::vector<Photo> scenes;
    std::vector<std::string> lights;
    std::vector<Exposure> exposures;
    std::shared_ptr<const Studio> studio;  ///< null for plain photographs

    [[nodiscard]] std::unique_ptr<Camera> camera(const Photo& scene, const std::string& light) const;
    /// Of all that decides the episodes under one light. No path goes into it.
    [[nodiscard]] Hash hash() const;
};

/// The answers, which only the merge reads.
struct Labels {
    Classes classes;
    std::vector<int> of_scene;
};

/// A scenario's [data], [camera], [rig] and [exposures].
class DataSettings {
public:
    /// Checks the keys, and reads no photograph.
    explicit DataSettings(Setting& scenario);

    [[nodiscard]] const std::vector<Exposure>& exposures() const { return unlisted_.exposures; }
    [[nodiscard]] std::pair<Dataset, Labels> open() const;

private:
    [[nodiscard]] Classes classes(const std::vector<std::string>& folders) const;

    Dataset unlisted_;
    const Setting* origin_ = nullptr;  // data.path or data.generate.
    const Setting* classes_ = nullptr;
    int generated_ = 0;
    int limit_ = 0;
    int seed_ = 0;
};

}  // namespace bracket
