#pragma once

#include "core/data/recorded_data.hpp"

namespace bracket {

/// What the reader of a layout finds, before any picture is opened.
struct Listing {
    struct Scene {
        std::string class_name;  ///< as its folder or the manifest has it
        std::string photograph;  ///< the file that the scene is, or is a picture of; perhaps none
        Takes takes;
    };

    FileTree files;
    std::map<std::string, Scene> scenes;  ///< by id
    std::vector<std::string> lights;
    std::vector<Exposure> exposures;

    std::string name;                    ///< a published dataset's, or else the folder's
    std::string captures = "real";       ///< or "simulated", or "none" for plain photographs
    std::string studio;                  ///< what simulated them
    std::vector<std::string> class_ids;  ///< if the dataset has a list of its own
    std::filesystem::path source;        ///< its own photographs for source statistics, if it should have some
    std::string gaps;                    ///< what is missing from a published dataset, a line for each kind of thing
};

/// The last name in a path, however it was typed.
inline std::string folder_name(const std::filesystem::path& folder) {
    return (std::filesystem::absolute(folder).lexically_normal() / "").parent_path().filename();
}

}  // namespace bracket
