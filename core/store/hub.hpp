#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace bracket {

/// The files of a model: a local folder, or one commit of a Hugging Face repository, kept in the cache that
/// huggingface_hub uses and under the same environment variables.
class ModelFiles {
public:
    /// `name` is a folder, perhaps relative to `base`, or else "owner/model".
    ModelFiles(const std::string& name, const std::string& revision, const std::filesystem::path& base);

    /// The first of these files that the model has, downloaded if need be. Throws InputError if it has none.
    [[nodiscard]] std::filesystem::path get(const std::vector<std::string>& alternatives) const;

private:
    void find_snapshot(const std::string& revision);

    std::string repository_;  // Empty for a local folder.
    std::filesystem::path folder_;
};

/// A file of a Hugging Face dataset, in the same cache. The second downloads it if need be, and resumes.
std::optional<std::filesystem::path> cached_dataset_file(const std::string& repository, const std::string& file);
std::filesystem::path fetch_dataset_file(const std::string& repository, const std::string& file);

}  // namespace bracket
