#include "core/data/text.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <unicode/normalizer2.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <format>

#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace {

std::string normalised(const std::string& text, const icu::Normalizer2* (*form)(UErrorCode&)) {
    UErrorCode status = U_ZERO_ERROR;
    std::string result;
    icu::StringByteSink sink(&result);
    form(status)->normalizeUTF8(0, text, sink, nullptr, status);
    return result;
}

}  // namespace

std::string read_text(const std::filesystem::path& file, std::size_t limit_bytes) {
    auto text = read_file(file, limit_bytes);
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<int>(text.size()), &status);
    if (status == U_INVALID_CHAR_FOUND || text.find('\0') != std::string::npos) {
        throw InputError(std::format("{} is not UTF-8 text; save it as UTF-8", file.string()));
    }
    boost::erase_first(text, "\uFEFF");
    return text;
}

std::string composed(const std::string& text) { return normalised(text, icu::Normalizer2::getNFCInstance); }
std::string in_plain_letters(const std::string& text) { return normalised(text, icu::Normalizer2::getNFKCInstance); }

std::vector<CsvRow> parse_csv(std::string_view text, char separator) {
    std::vector<CsvRow> rows{{.line = 1, .fields = {""}}};
    int line = 1;
    bool in_quotes = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        const bool ends_line = letter == '\n' || (letter == '\r' && text.substr(at + 1, 1) != "\n");
        line += ends_line ? 1 : 0;
        auto& field = rows.back().fields.back();
        if (in_quotes && text.substr(at, 2) == "\"\"") {
            field += text[at++];
        } else if (letter == '"' && (in_quotes || field.find_first_not_of(' ') == std::string::npos)) {
            in_quotes = !in_quotes;  // Anywhere else it is a letter, as in Canon's 0"4.
        } else if (!in_quotes && letter == separator) {
            rows.back().fields.emplace_back();
        } else if (!in_quotes && ends_line) {
            rows.push_back({.line = line, .fields = {""}});
        } else {
            field += letter;
        }
    }
    if (in_quotes) throw InputError(std::format("a quote on line {} is never closed", rows.back().line));
    for (auto& row : rows) {
        for (auto& field : row.fields) boost::trim(field);
    }
    std::erase_if(rows, [](const CsvRow& row) { return std::ranges::all_of(row.fields, &std::string::empty); });
    return rows;
}

}  // namespace bracket
