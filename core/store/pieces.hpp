#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

// A piece is a file that is named by the hash of its bytes, renamed into place, and never changed. So processes can
// share a folder of pieces without locks, and a damaged piece gives itself away.
namespace bracket {

std::filesystem::path write_piece(const std::filesystem::path& folder, std::string_view bytes);

/// Passes each sound piece to `read`, in order of name. Damaged pieces are removed.
void read_pieces(const std::filesystem::path& folder, const std::function<void(std::string_view bytes)>& read);

}  // namespace bracket
