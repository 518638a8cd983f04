#pragma once

#include <string>
#include <string_view>
#include <vector>

// Names come from users' files and folders, so they may hold anything. These keep them text.
namespace bracket {

/// Valid UTF-8 on one line: damaged bytes become U+FFFD, and control characters become spaces.
std::string printable(std::string_view text);

/// How many characters valid UTF-8 has.
std::size_t length_of(std::string_view text);

/// Printable, and at most `length` characters: the middle gives way, since names often differ only at their ends.
std::string shortened(std::string_view text, std::size_t length);

/// For HTML and SVG, between tags or in a quoted attribute.
std::string escape_xml(std::string_view text);
std::string escape_markdown(std::string_view text);
std::string escape_latex(std::string_view text);
/// Quotes where CSV needs it, and keeps a spreadsheet from running a name as a formula.
std::string escape_csv(std::string_view text);

/// "NaN" for an unknown value, and never "-0.0".
std::string with_decimals(double value, int decimals);

/// "250", "1/60" and "f/5.6", with "?" for an unknown value.
std::string spell_iso(double iso);
std::string spell_shutter(double seconds);
std::string spell_aperture(double f_number);

}  // namespace bracket
