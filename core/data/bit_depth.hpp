#pragma once

#include <map>
#include <optional>

#include "core/store/file_tree.hpp"
#include "sensors/io/image.hpp"

namespace bracket {

/// What a scenario says about its 16-bit files.
struct DeclaredCoding {
    std::optional<int> bits;
    bool is_linear = false;
};

/// The coding of each 16-bit file, given the files of every scene in a dataset. Unless it is declared, they use the
/// fewest of 10, 12, 14 or 16 bits that hold the largest value in any of them, since one file alone may just be dark.
/// A scene that clips at the top of fewer bits has those. Throws InputError if that would leave most scenes black.
/// Finding out takes a decoding of each file, once, so nothing more is read if none of the `wanted` has 16 bits.
std::map<std::string, Coding> find_codings(const FileTree& tree, const std::vector<std::vector<std::string>>& scenes,
                                           const std::vector<std::string>& wanted, const DeclaredCoding& declared);

}  // namespace bracket
