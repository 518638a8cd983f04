#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <string>
#include <string_view>

namespace bracket {

/// The file's bytes. Throws InputError if it cannot be read or is larger than the limit.
std::string read_file(const std::filesystem::path& path,
                      std::size_t limit_bytes = std::numeric_limits<std::size_t>::max());

/// Has `write` fill a temporary file, and renames that to `path`: readers see the old file or the whole new one.
void replace_file(const std::filesystem::path& path, const std::function<void(const std::filesystem::path&)>& write);
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

/// The folder that holds lib/ and share/, in the build tree or once installed.
std::filesystem::path install_prefix();

/// A file or folder that ships with Bracket, such as "cameras".
std::filesystem::path shipped(const std::filesystem::path& name);

/// A path as typed in a file or an option: "~/" is the home folder, "bracket:" the files that ship with Bracket, and
/// any other relative path starts at `folder`.
std::filesystem::path resolve_path(const std::string& typed, const std::filesystem::path& folder = {});

/// The shipped profile `name` in `folder`, or `as_path` if the name is that of a user's own file.
std::filesystem::path find_profile(std::string_view folder, const std::string& name,
                                   const std::filesystem::path& as_path);

}  // namespace bracket
