#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sensors/io/setting.hpp"

namespace bracket {

/// A table of accuracies from a paper. docs/checks.md describes its file.
struct Published {
    struct Dataset {
        std::string name;
        int scenes = 0;
        int classes = 0;
        std::vector<std::string> lights;  ///< none for plain photographs
        int auto_shots = 1;
    };

    struct Figure {
        std::string name;
        /// POLICY+PREDICTOR, or a figure of the survey: "fixed", "mean-of-exposures", "best-fixed" or "best-cell".
        std::string use;
        int exposure = 0;  ///< for "fixed"
        std::string model;
        Dataset dataset;
        std::string light;  ///< or empty for all
        double accuracy = 0;
        Setting settings;  ///< the keys of a [[method]] that it is known to have had
    };

    /// Throws InputError with the file, line and key.
    explicit Published(const std::filesystem::path& file);

    std::string source;
    bool settings_are_known = true;
    std::vector<Figure> figures;
};

}  // namespace bracket
