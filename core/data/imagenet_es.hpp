#pragma once

#include "core/data/listing.hpp"

// The layout of ImageNet-ES and ImageNet-ES-Diverse (Baek et al., 2024 and 2025), and of Bracket's exports.
namespace bracket {

inline constexpr const char* manual_folder = "param_control";
inline constexpr const char* auto_folder = "auto_exposure";
inline constexpr const char* test_references_folder = "sampled_tin_no_resize2";
inline constexpr const char* export_record = "export.json";
inline constexpr int auto_shots = 5;

struct SplitWanted {
    std::string name;                 ///< "test", "val", "diverse", or empty for whatever the path has, "test" first
    std::vector<std::string> lights;  ///< empty for all
    bool references = false;          ///< the clean photographs in place of the captures
};

/// Whether a split is at this place, or a little way below it.
bool has_imagenet_es_layout(const FileTree& tree);

/// Throws InputError if the split is not there. What it lacks is listed in `gaps`.
Listing list_imagenet_es(const FileTree& tree, const SplitWanted& wanted);

/// A dataset's zip on the Hugging Face hub.
struct Download {
    std::string name;  ///< for `bracket fetch`
    std::string repository;
    std::string file;
};
std::vector<Download> imagenet_es_downloads();

}  // namespace bracket
