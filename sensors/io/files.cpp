#include "sensors/io/files.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/dll/runtime_symbol_info.hpp>

#include <algorithm>
#include <cerrno>
#include <format>
#include <fstream>
#include <random>
#include <system_error>

#include "sensors/base/error.hpp"

namespace bracket {
namespace fs = std::filesystem;

std::string read_file(const fs::path& path, std::size_t limit_bytes) {
    std::error_code error;
    const auto size = fs::file_size(path, error);
    if (error) throw InputError(std::format("cannot read {}: {}", path.string(), error.message()));
    if (size > limit_bytes) {
        throw InputError(std::format("{} has {} bytes, and the limit is {}", path.string(), size, limit_bytes));
    }
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
        throw InputError(std::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
    }
    return bytes;
}

void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write) {
    std::random_device entropy;  // Process ids repeat across the hosts that share a file system.
    const auto folder = fs::absolute(path).parent_path();
    const auto temporary = folder / std::format(".{:08x}{:08x}.tmp", entropy(), entropy());
    try {
        fs::create_directories(folder);
        write(temporary);
        fs::rename(temporary, path);
    } catch (const std::exception& failure) {
        std::error_code ignored;
        fs::remove(temporary, ignored);
        const auto* system = dynamic_cast<const std::system_error*>(&failure);
        throw std::runtime_error(std::format("cannot write {}: {}", path.string(),
                                             system != nullptr ? system->code().message() : failure.what()));
    }
}

void write_file(const fs::path& path, std::string_view bytes) {
    replace_file(path, [&](const fs::path& temporary) {
        std::ofstream file(temporary, std::ios::binary);
        file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
        file.close();
        if (!file) throw std::system_error(errno, std::generic_category());
    });
}

std::string extension_of(const fs::path& path) { return boost::to_lower_copy(path.extension().string()); }

fs::path install_prefix() {
    static const auto prefix = fs::canonical(boost::dll::this_line_location()).parent_path().parent_path();
    return prefix;
}

fs::path shipped(const fs::path& name) { return install_prefix() / "share" / "bracket" / name; }

fs::path resolve_path(const std::string& typed, const fs::path& folder) {
    constexpr std::string_view shipped_prefix = "bracket:";
    if (typed.starts_with(shipped_prefix))
        return shipped(fs::path(typed.substr(shipped_prefix.size())).relative_path());
    const char* home = std::getenv("HOME");
    return typed.starts_with("~/") && home != nullptr ? home + typed.substr(1) : (folder / typed).string();
}

fs::path find_profile(std::string_view folder, const std::string& name, const fs::path& as_path) {
    if (name.ends_with(".toml") || name.find('/') != std::string::npos) return as_path;
    std::vector<std::string> known;
    for (const auto& entry : fs::directory_iterator(shipped(folder))) {
        if (entry.path().stem() == name) return entry.path();
        known.push_back(entry.path().stem());
    }
    std::ranges::sort(known);
    throw InputError(unknown_name("profile", name, known) + " Your own file's name must end in .toml.");
}

}  // namespace bracket
