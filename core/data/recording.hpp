#pragma once

#include <map>
#include <memory>
#include <optional>

#include "core/data/camera.hpp"
#include "core/store/file_tree.hpp"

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
struct Recording {
    FileTree files;
    std::map<std::string, Takes> scenes;

    /// Sets the `content` of every capture.
    void hash();

    /// Sets the `coding` of the 16-bit captures. Unless `bits` says, they use the fewest of 10, 12, 14 or 16 bits that
    /// hold the largest value in any of them, since one file alone may just be dark. A scene that clips at the top of
    /// fewer bits has those.
    void settle_coding(std::optional<int> bits, bool is_linear);

    /// The recording must outlive it.
    [[nodiscard]] std::unique_ptr<Camera> camera(const std::string& scene, const std::string& light) const;
};

}  // namespace bracket
