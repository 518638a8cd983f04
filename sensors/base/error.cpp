#include "sensors/base/error.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <numeric>

namespace bracket {

std::string join(const std::vector<std::string>& words, std::string_view separator) {
    std::string text;
    for (const auto& word : words) {
        if (&word != words.data()) text += separator;
        text += word;
    }
    return text;
}

std::string first_few(std::vector<std::string> names, std::size_t count) {
    if (names.size() <= count) return join(names);
    const auto rest = names.size() - count;
    names.resize(count);
    return std::format("{} and {} more", join(names), rest);
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    auto above = row;
    auto two_above = row;
    for (std::size_t i = 1; i <= from.size(); ++i) {
        two_above.swap(above);
        above.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= to.size(); ++j) {
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(from[i - 1], to[j - 1]) ? 0 : 1)});
            if (i > 1 && j > 1 && same(from[i - 1], to[j - 2]) && same(from[i - 2], to[j - 1])) {
                row[j] = std::min(row[j], two_above[j - 2] + 1);
            }
        }
    }
    return row.back();
}

std::string unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& known) {
    constexpr std::size_t most_listed = 24;
    auto message = std::format("unknown {} '{}'", kind, name);
    if (known.empty()) return message + "; there are none to choose from";
    // A name that starts with what was typed is as near as one that is two letters off.
    const auto distance = [&](const std::string& to) {
        return std::min(edit_distance(name, to), 2 + (2 * edit_distance(name, to.substr(0, name.size()))));
    };
    const auto nearest = std::ranges::min_element(known, {}, distance);
    const bool is_near = distance(*nearest) <= std::max<std::size_t>(2, name.size() / 2);
    message += is_near ? std::format("; did you mean '{}'?", *nearest) : ".";
    if (known.size() > (is_near ? 1 : 0) && known.size() <= most_listed)
        message += std::format(" (known: {})", join(known));
    return message;
}

}  // namespace bracket
