#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sensors/base/exposure.hpp"

namespace bracket {

/// What a manifest says about one file. What it leaves out is empty, or NaN.
struct ManifestRow {
    int line = 0;
    std::string file;
    std::string class_name;
    std::string scene;
    std::string light;
    Exposure exposure;
    bool is_auto = false;
};

/// Reads the CSV that docs/data.md describes. Throws InputError with the file, line and column.
std::vector<ManifestRow> read_manifest(const std::filesystem::path& file);

}  // namespace bracket
