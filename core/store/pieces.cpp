#include "core/store/pieces.hpp"

#include <set>

#include "core/store/hash.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace fs = std::filesystem;

fs::path write_piece(const fs::path& folder, std::string_view bytes) {
    auto file = folder / (hash_bytes(bytes).hex() + ".piece");
    write_file(file, bytes);
    return file;
}

void read_pieces(const fs::path& folder, const std::function<void(std::string_view)>& read) {
    std::error_code ignored;
    std::set<fs::path> files;
    for (fs::directory_iterator entry(folder, ignored); entry != end(entry); entry.increment(ignored)) {
        if (entry->path().extension() == ".piece") files.insert(entry->path());
    }
    for (const auto& file : files) {
        std::string bytes;
        try {
            bytes = read_file(file);
        } catch (const InputError&) {
            continue;  // Another process has just removed it.
        }
        if (hash_bytes(bytes).hex() == file.stem()) {
            read(bytes);
        } else {
            fs::remove(file, ignored);
        }
    }
}

}  // namespace bracket
