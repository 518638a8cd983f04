#include "core/model/tokenizer.hpp"

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/regex.h>

#include <format>
#include <memory>
#include <sstream>
#include <unordered_map>

#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace {

using Text = icu::UnicodeString;

constexpr int word_end_offset = 256;
constexpr int first_merge_id = 512;

std::string to_utf8(const Text& text) {
    std::string bytes;
    return text.toUTF8String(bytes);
}

/// Numeric entities, and the named ones that escaping a text produces.
Text decode_entities(const Text& text) {
    static const std::map<std::string, UChar32> named{{"amp", '&'},  {"lt", '<'},    {"gt", '>'},
                                                      {"quot", '"'}, {"apos", '\''}, {"nbsp", ' '}};
    if (text.indexOf(u'&') < 0) return text;
    UErrorCode status = U_ZERO_ERROR;
    icu::RegexMatcher entity(u"&(amp|lt|gt|quot|apos|nbsp|#[0-9]{1,6}|#[xX][0-9a-fA-F]{1,5});", text, 0, status);
    Text decoded;
    while (entity.find(status) != 0) {
        const auto name = to_utf8(entity.group(1, status));
        entity.appendReplacement(decoded, u"", status);
        const bool hexadecimal = name[1] == 'x' || name[1] == 'X';
        decoded += name[0] != '#' ? named.at(name)
                                  : std::stoi(name.substr(hexadecimal ? 2 : 1), nullptr, hexadecimal ? 16 : 10);
    }
    return entity.appendTail(decoded);
}

/// Of the repairs that the original leaves to ftfy, this composes accents and straightens quotes.
Text clean(std::string_view typed) {
    auto text = decode_entities(
        decode_entities(Text::fromUTF8(icu::StringPiece(typed.data(), static_cast<int>(typed.size())))));
    text.findAndReplace(u"‘", u"'").findAndReplace(u"’", u"'").findAndReplace(u"“", u"\"").findAndReplace(u"”", u"\"");
    UErrorCode status = U_ZERO_ERROR;
    return icu::Normalizer2::getNFCInstance(status)->normalize(text, status).toLower(icu::Locale::getRoot());
}

const icu::RegexPattern& word_pattern() {
    UErrorCode status = U_ZERO_ERROR;
    static const std::unique_ptr<icu::RegexPattern> pattern(icu::RegexPattern::compile(
        uR"(<\|(?:start|end)oftext\|>|'(?:s|t|re|ve|m|ll|d)|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+)", 0, status));
    return *pattern;
}

}  // namespace

Tokenizer::Tokenizer(const std::filesystem::path& merges_file, int vocabulary_size)
    : start_token_(vocabulary_size - 2) {
    // The file spells a visible byte as its Latin-1 character, and the others as the characters from U+0100 on.
    std::unordered_map<std::string, int> ids;
    int next_id = 0;
    UChar32 next_stand_in = 0x100;
    for (const bool visible : {true, false}) {
        for (int byte = 0; byte < 256; ++byte) {
            if (visible != ((byte >= 33 && byte <= 126) || (byte >= 161 && byte != 173))) continue;
            const auto symbol = to_utf8(Text(visible ? byte : next_stand_in++));
            ids[symbol + "</w>"] = next_id + word_end_offset;
            byte_ids_.at(byte) = ids[symbol] = next_id++;
        }
    }

    std::istringstream lines(read_file(merges_file));
    std::string left;
    std::string right;
    std::getline(lines, left);  // Only this line is a header, although some merges start with '#' too.
    for (int id = first_merge_id; id < start_token_; ++id) {
        if (!(lines >> left >> right) || !ids.contains(left) || !ids.contains(right)) {
            throw InputError(std::format("{}:{}: expected one of the {} merges that the model's vocabulary needs",
                                         merges_file.string(), id - first_merge_id + 2, start_token_ - first_merge_id));
        }
        merged_ids_[{ids.at(left), ids.at(right)}] = id;
        ids[left + right] = id;
    }
}

std::vector<int> Tokenizer::encode_word(std::string_view word) const {
    if (word == "<|startoftext|>") return {start_token_};
    if (word == "<|endoftext|>") return {end_token()};
    std::vector<int> ids;
    for (const unsigned char byte : word) ids.push_back(byte_ids_.at(byte));
    ids.back() += word_end_offset;
    while (true) {
        int earliest_merge = start_token_;
        std::ptrdiff_t place = -1;
        for (std::ptrdiff_t i = 0; i + 1 < std::ssize(ids); ++i) {
            const auto merge = merged_ids_.find({ids[i], ids[i + 1]});
            if (merge != merged_ids_.end() && merge->second < earliest_merge) {
                earliest_merge = merge->second;
                place = i;
            }
        }
        if (place < 0) return ids;
        ids[place] = earliest_merge;
        ids.erase(ids.begin() + place + 1);
    }
}

std::vector<int> Tokenizer::encode(std::string_view text) const {
    constexpr std::size_t limit_bytes = 2048;  // Far above what fits the model's 77 tokens.
    if (text.size() > limit_bytes) throw InputError(std::format("the prompt '{}...' is too long", text.substr(0, 40)));
    const auto cleaned = clean(text);
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::RegexMatcher> words(word_pattern().matcher(cleaned, status));
    std::vector<int> ids{start_token_};
    while (words->find(status) != 0) {
        for (const int id : encode_word(to_utf8(words->group(status)))) ids.push_back(id);
    }
    ids.push_back(end_token());
    return ids;
}

}  // namespace bracket
