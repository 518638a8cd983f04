#pragma once

#include "core/data/manifest.hpp"
#include "core/store/file_tree.hpp"

// What the readers of a user's own brackets and class folders share.
namespace bracket {

/// The folders that a file's name leads through.
std::vector<std::string> folders_on(const std::string& file);

/// The manifest's rows, with each file's name as the disk spells it.
std::vector<ManifestRow> listed_files(const FileTree& tree, const std::filesystem::path& manifest);

/// Leaves out, with a note, each RAW file that has a developed picture of the same name. The two are one shot.
std::vector<std::string> without_raw_twins(std::vector<std::string> names);

/// Fills in what the row leaves out from the folders that its file is in.
void place(ManifestRow& row, const std::filesystem::path& manifest, bool needs_scene);

}  // namespace bracket
