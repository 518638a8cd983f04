#pragma once

#include <map>
#include <memory>

#include "core/data/bit_depth.hpp"
#include "core/data/camera.hpp"

namespace bracket {

/// One picture that a camera took.
struct Capture {
    std::string file;
    Exposure exposure;
    bool is_auto = false;
    Coding coding;
    Hash content;
};

/// The captures of one scene, by light.
using Takes = std::map<std::string, std::vector<Capture>>;

/// Pictures that exist already: real captures, or plain photographs, each of which counts as one auto shot.
struct RecordedData {
    FileTree files;
    std::map<std::string, Takes> scenes;

    /// Sets the `content` and `coding` of every capture. The coding must not depend on which scenes and lights a run
    /// takes, so it is found from the files of each scene in the whole dataset; or not at all, if none are given.
    void examine(const std::vector<std::vector<std::string>>& whole_dataset, const DeclaredCoding& declared);

    /// The fewest and the most that an episode has.
    [[nodiscard]] std::pair<int, int> auto_shot_counts() const;
    /// Says so if there are captures that only further repeats would use.
    void tell_of_spare_takes() const;

    /// The recording must outlive it.
    [[nodiscard]] std::unique_ptr<Camera> camera(const std::string& scene, const std::string& light) const;
};

}  // namespace bracket
