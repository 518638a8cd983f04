#include "sensors/base/exposure.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>

#include "sensors/base/error.hpp"

namespace bracket {
namespace {

std::string tidy(std::string_view text) { return boost::to_lower_copy(boost::trim_copy(std::string(text))); }

bool drop_prefix(std::string& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.erase(0, prefix.size());
    return true;
}

bool drop_suffix(std::string& text, std::string_view suffix) {
    if (!text.ends_with(suffix)) return false;
    text.resize(text.size() - suffix.size());
    return true;
}

/// NaN unless the whole text is one positive number.
double positive_number(std::string_view typed) {
    const auto text = tidy(typed);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size() && value > 0 ? value : std::nan("");
}

double checked(double value, std::string_view typed, std::string_view expected) {
    if (!std::isfinite(value) || value <= 0) throw InputError(std::format("'{}' is not {}", typed, expected));
    return value;
}

}  // namespace

std::vector<std::string> metering_names() { return {"average", "spot", "centre-weighted", "highlight"}; }

Metering parse_metering(const std::string& name) {
    const auto names = metering_names();
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) throw InputError(unknown_name("metering mode", name, names));
    return static_cast<Metering>(found - names.begin());
}

double parse_iso(std::string_view text) {
    auto digits = tidy(text);
    drop_prefix(digits, "iso");
    return checked(positive_number(digits), text, "an ISO speed, such as 400");
}

double parse_shutter_s(std::string_view text) {
    auto digits = tidy(text);
    double units_per_second = 1;
    if (drop_suffix(digits, "ms")) {
        units_per_second = 1e3;
    } else if (drop_suffix(digits, "us") || drop_suffix(digits, "µs") || drop_suffix(digits, "μs")) {
        units_per_second = 1e6;
    } else if (!drop_suffix(digits, "s") && !drop_suffix(digits, "\"")) {
        std::ranges::replace(digits, '"', '.');  // Canon writes 0.4 s as 0"4.
    }
    const auto slash = digits.find('/');
    if (slash != std::string::npos && digits.size() > slash + 4 && digits[digits.size() - 4] == '.')
        throw InputError(std::format("'{}' may have a point between thousands; write it without", text));
    const double divisor = slash == std::string::npos ? 1 : positive_number(digits.substr(slash + 1));
    return checked(positive_number(digits.substr(0, slash)) / divisor / units_per_second, text,
                   "a shutter time, such as 1/60, 0.25 or 16.7ms");
}

double parse_f_number(std::string_view text) {
    auto digits = tidy(text);
    if (drop_prefix(digits, "f")) drop_prefix(digits, "/");
    return checked(positive_number(digits), text, "an aperture, such as 5.6 or f/5.6");
}

std::string to_string(const Exposure& exposure) {
    const double reciprocal = 1 / exposure.shutter_s;
    auto shutter = reciprocal < 10 ? std::format("1/{:.2g}", reciprocal) : std::format("1/{:.0f}", reciprocal);
    if (reciprocal < 3) shutter = std::format("{:.3g}", exposure.shutter_s);
    std::vector<std::string> known;
    if (!std::isnan(exposure.iso)) known.push_back(std::format("ISO {:.0f}", exposure.iso));
    if (!std::isnan(exposure.shutter_s)) known.push_back(shutter + " s");
    if (!std::isnan(exposure.f_number)) known.push_back(std::format("f/{:.3g}", exposure.f_number));
    return known.empty() ? "unknown settings" : join(known);
}

}  // namespace bracket
