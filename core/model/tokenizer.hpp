#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string_view>
#include <vector>

namespace bracket {

/// CLIP's byte-pair tokenizer. Its ids follow from the merges alone: 256 bytes, the same at the end of a word, one id
/// for each merge, then the start and end markers.
class Tokenizer {
public:
    Tokenizer(const std::filesystem::path& merges_file, int vocabulary_size);

    /// With the start and end markers, and no padding.
    [[nodiscard]] std::vector<int> encode(std::string_view text) const;
    [[nodiscard]] int end_token() const { return start_token_ + 1; }

private:
    [[nodiscard]] std::vector<int> encode_word(std::string_view word) const;

    std::array<int, 256> byte_ids_{};
    std::map<std::pair<int, int>, int> merged_ids_;  // A lower id is an earlier merge.
    int start_token_;
};

}  // namespace bracket
