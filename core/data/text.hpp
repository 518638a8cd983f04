#pragma once

#include <filesystem>
#include <string>
#include <vector>

// Text files that people write: lists of classes, and manifests.
namespace bracket {

/// Without a byte order mark. Throws InputError if the file is not UTF-8 or is over the limit.
std::string read_text(const std::filesystem::path& file, std::size_t limit_bytes);

/// Unicode's NFC. macOS stores an accent apart from its letter, and keyboards type them as one.
std::string composed(const std::string& text);
/// NFKC, which also makes no-break spaces and full-width letters ordinary ones.
std::string in_plain_letters(const std::string& text);

struct CsvRow {
    int line = 0;
    std::vector<std::string> fields;  ///< trimmed
};
/// RFC 4180, with any line ending. Rows with nothing in them are left out. Throws InputError at an unclosed quote.
std::vector<CsvRow> parse_csv(std::string_view text, char separator);

}  // namespace bracket
