#include "core/report/text.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <format>

#include "sensors/base/error.hpp"
#include "sensors/base/exposure.hpp"

namespace bracket {
namespace {

std::string valid_utf8(std::string_view text) {
    if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return std::string(text);
    using nlohmann::json;
    return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace)).get<std::string>();
}

bool starts_character(unsigned char byte) { return (byte & 0xc0U) != 0x80; }

std::size_t offset_of_character(std::string_view text, std::size_t index) {
    std::size_t offset = 0;
    while (offset < text.size() && (!starts_character(text[offset]) || index-- > 0)) ++offset;
    return offset;
}

}  // namespace

std::string printable(std::string_view text) {
    auto valid = valid_utf8(text);
    std::ranges::replace_if(valid, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
    return valid;
}

std::size_t length_of(std::string_view text) { return std::ranges::count_if(text, starts_character); }

std::string shortened(std::string_view text, std::size_t length) {
    auto whole = printable(text);
    const auto characters = length_of(whole);
    if (characters <= length) return whole;
    return whole.substr(0, offset_of_character(whole, (length - 1) / 2)) + "…" +
           whole.substr(offset_of_character(whole, characters - (length / 2)));
}

std::string escape_xml(std::string_view text) {
    std::string escaped;
    for (const char letter : printable(text)) {
        switch (letter) {
            case '&': escaped += "&amp;"; break;
            case '<': escaped += "&lt;"; break;
            case '>': escaped += "&gt;"; break;
            case '"': escaped += "&quot;"; break;
            case '\'': escaped += "&#39;"; break;
            default: escaped += letter;
        }
    }
    return escaped;
}

std::string escape_markdown(std::string_view text) {
    const auto plain = printable(text);
    const auto is_alphanumeric = [&](std::size_t at) {
        return std::isalnum(static_cast<unsigned char>(plain[at])) != 0;
    };
    std::string escaped;
    for (std::size_t at = 0; at < plain.size(); ++at) {
        const bool is_inert = plain[at] == '_' && at > 0 && is_alphanumeric(at - 1) && is_alphanumeric(at + 1);
        if (!is_inert && std::string_view("\\`*_[]<>|&~$#").find(plain[at]) != std::string_view::npos) escaped += '\\';
        escaped += plain[at];
    }
    return escaped;
}

std::string escape_latex(std::string_view text) {
    std::string escaped;
    for (const char letter : printable(text)) {
        switch (letter) {
            case '\\': escaped += "\\textbackslash{}"; break;
            case '^': escaped += "\\textasciicircum{}"; break;
            case '~': escaped += "\\textasciitilde{}"; break;
            case '<': escaped += "\\textless{}"; break;
            case '>': escaped += "\\textgreater{}"; break;
            case '|': escaped += "\\textbar{}"; break;
            // At the start of a row, the line break before would take these for its own.
            case '[': escaped += "{[}"; break;
            case '*': escaped += "{*}"; break;
            default:
                if (std::string_view("{}$&#_%").find(letter) != std::string_view::npos) escaped += '\\';
                escaped += letter;
        }
    }
    return escaped;
}

std::string escape_csv(std::string_view text) {
    auto field = valid_utf8(text);
    if (field.find_first_of("=+-@\t\r") == 0) field.insert(0, "'");
    if (field.find_first_of(",\"\r\n") == std::string::npos) return field;
    return '"' + boost::replace_all_copy(field, "\"", "\"\"") + '"';
}

std::string with_decimals(double value, int decimals) {
    if (std::isnan(value)) return "NaN";
    const auto text = std::format("{:.{}f}", value, decimals);
    return text.starts_with('-') && text.find_first_not_of("-0.") == std::string::npos ? text.substr(1) : text;
}

std::string spell_iso(double iso) { return std::isnan(iso) ? "?" : with_decimals(iso, 0); }

std::string spell_shutter(double seconds) {
    if (std::isnan(seconds)) return "?";
    const auto with_unit = to_string(Exposure{.shutter_s = seconds});
    return with_unit.substr(0, with_unit.find(' '));
}

std::string spell_aperture(double f_number) { return std::isnan(f_number) ? "f/?" : std::format("f/{:.3g}", f_number); }

}  // namespace bracket
