#include "core/data/manifest.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <charconv>
#include <format>
#include <map>
#include <set>

#include "core/data/text.hpp"
#include "core/store/progress.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/image.hpp"
#include "sensors/io/raw.hpp"

namespace bracket {
namespace {

constexpr std::size_t manifest_limit_bytes = 256'000'000;

/// 0 dB counts as ISO 100, and 6 dB doubles it.
double iso_of_gain(const std::string& typed) {
    auto text = boost::to_lower_copy(typed);
    boost::erase_last(text, "db");
    boost::trim_if(text, boost::is_any_of(" +"));
    double gain_db = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), gain_db);
    if (error != std::errc{} || end != text.data() + text.size() || !(std::abs(gain_db) <= 120))
        throw InputError(std::format("'{}' is not a gain in dB, such as 6 or 6dB", typed));
    return 100 * std::pow(10, gain_db / 20);
}

bool is_yes(const std::string& typed) {
    const auto word = boost::to_lower_copy(typed);
    if (std::set<std::string>{"1", "1.0", "auto", "true", "x", "y", "yes"}.contains(word)) return true;
    if (std::set<std::string>{"0", "0.0", "false", "manual", "n", "no"}.contains(word)) return false;
    throw InputError(std::format("'{}' is not yes or no", typed));
}

using Read = void (*)(const std::string& text, ManifestRow& row);

const std::map<std::string, Read>& readers() {
    static const std::map<std::string, Read> by_column{
        {"file",
         [](const std::string& text, ManifestRow& row) { row.file = boost::replace_all_copy(text, "\\", "/"); }},
        {"class", [](const std::string& text, ManifestRow& row) { row.class_name = text; }},
        {"scene", [](const std::string& text, ManifestRow& row) { row.scene = text; }},
        {"light", [](const std::string& text, ManifestRow& row) { row.light = text; }},
        {"shutter", [](const std::string& text, ManifestRow& row) { row.exposure.shutter_s = parse_shutter_s(text); }},
        {"iso", [](const std::string& text, ManifestRow& row) { row.exposure.iso = parse_iso(text); }},
        {"gain", [](const std::string& text, ManifestRow& row) { row.exposure.iso = iso_of_gain(text); }},
        {"aperture", [](const std::string& text, ManifestRow& row) { row.exposure.f_number = parse_f_number(text); }},
        {"auto", [](const std::string& text, ManifestRow& row) { row.is_auto = is_yes(text); }}};
    return by_column;
}

/// "Gain (dB)" is "gain".
std::string column_name(const std::string& heading) {
    static const std::map<std::string, std::string> aliases{
        {"filename", "file"},        {"filepath", "file"},        {"path", "file"},      {"label", "class"},
        {"classname", "class"},      {"sceneid", "scene"},        {"lighting", "light"}, {"shutters", "shutter"},
        {"shutterspeed", "shutter"}, {"exposuretime", "shutter"}, {"isospeed", "iso"},   {"gaindb", "gain"},
        {"fnumber", "aperture"},     {"fstop", "aperture"},       {"isauto", "auto"}};
    auto name = boost::to_lower_copy(heading);
    std::erase_if(name, boost::is_any_of(" _-()[]\u00A0"));
    return aliases.contains(name) ? aliases.at(name) : name;
}

bool is_heading(const CsvRow& row) {
    return row.fields.size() > 1 &&
           std::ranges::any_of(row.fields, [](const auto& field) { return column_name(field) == "file"; });
}

bool is_picture_name(const std::string& name) { return is_image_name(name) || is_raw_name(name); }

/// Other columns are the user's own, unless they look like ours: passing over a misspelt one would lose its values.
std::vector<std::string> columns_of(const CsvRow& heading) {
    std::vector<std::string> columns(heading.fields.size());
    std::ranges::transform(heading.fields, columns.begin(), column_name);
    std::vector<std::string> others;
    for (std::size_t index = 0; index < columns.size(); ++index) {
        auto& name = columns[index];
        if (readers().contains(name) && std::ranges::count(columns, name) > 1)
            throw InputError(std::format("two columns are '{}'", name));
        if (readers().contains(name) || name.empty()) continue;
        for (const auto& [known, read] : readers()) {
            if (std::ranges::count(columns, known) == 0 &&
                (edit_distance(name, known) <= known.size() / 5 || boost::contains(name, known)))
                throw InputError(std::format("unknown column '{}'; did you mean '{}'? If not, rename it",
                                             heading.fields[index], known));
        }
        others.push_back(heading.fields[index]);
        name.clear();
    }
    if (!others.empty()) tell("note: passed over these columns of the manifest: " + join(others));
    return columns;
}

/// As pandas, R and people write a number that they do not have.
bool is_missing(const std::string& text) {
    return std::set<std::string>{"-", "n/a", "na", "nan", "none"}.contains(boost::to_lower_copy(text));
}

/// "Day" and "day" may be one light or two, and a guess would split or join scenes.
void refuse_respelling(const ManifestRow& row, std::map<std::string, std::string>& spellings) {
    for (const auto& name :
         {"class '" + row.class_name, "light '" + row.light, "scene '" + row.class_name + '/' + row.scene}) {
        const auto& first = spellings.try_emplace(boost::to_lower_copy(name), name).first->second;
        if (first != name)
            throw InputError(std::format("the {}' differs only in case from the {}' above", name, first));
    }
}

void read_cell(const std::string& column, std::string text, bool has_decimal_commas, ManifestRow& row) {
    if (column != "file") text = boost::trim_copy(in_plain_letters(text));
    const bool is_decimal = column == "shutter" || column == "gain" || column == "aperture";
    if (text.empty() || ((is_decimal || column == "iso") && is_missing(text))) return;
    if (column == "iso" && text.size() > 4 && text.size() < 8 && text[text.size() - 4] == '.')
        throw InputError(std::format("'{}' may have a point between thousands; write a whole number", text));
    if ((column == "iso" || column == "gain") && !std::isnan(row.exposure.iso))
        throw InputError("give iso or gain, not both");
    if (has_decimal_commas && is_decimal) std::ranges::replace(text, ',', '.');
    readers().at(column)(text, row);
}

ManifestRow read_row(const CsvRow& cells, const std::vector<std::string>& columns, bool has_decimal_commas) {
    ManifestRow row{.line = cells.line};
    for (std::size_t index = 0; index < cells.fields.size(); ++index) {
        if (cells.fields[index].empty()) continue;
        if (index >= columns.size())
            throw InputError("there are more values than columns; put a value that has a comma in quotes");
        try {
            if (!columns[index].empty()) read_cell(columns[index], cells.fields[index], has_decimal_commas, row);
        } catch (const InputError& error) {
            throw InputError(std::format("{}: {}", columns[index], error.what()));
        }
    }
    if (row.file.empty()) throw InputError("the file is missing");
    return row;
}

}  // namespace

std::vector<ManifestRow> read_manifest(const std::filesystem::path& file) {
    const auto text = read_text(file, manifest_limit_bytes);
    int line = 1;
    try {
        for (const char separator : {',', ';', '\t'}) {
            const auto table = parse_csv(text, separator);
            auto heading = std::ranges::find_if(table, is_heading);
            if (heading == table.end() && !table.empty() && column_name(table.front().fields.front()) == "file")
                heading = table.begin();  // It is the only column.
            if (heading == table.end()) continue;
            // A title may come first. Sorting a file also puts rows there, which must not be lost.
            for (const auto& above : std::ranges::subrange(table.begin(), heading)) {
                line = above.line;
                if (std::ranges::any_of(above.fields, is_picture_name))
                    throw InputError(
                        std::format("a picture is listed above the heading, which is on line {}", heading->line));
            }
            line = heading->line;
            const auto columns = columns_of(*heading);
            std::vector<ManifestRow> rows;
            std::map<std::string, std::string> spellings;
            for (auto cells = heading + 1; cells != table.end(); ++cells) {
                line = cells->line;
                refuse_respelling(rows.emplace_back(read_row(*cells, columns, separator == ';')), spellings);
            }
            if (rows.empty()) throw InputError("it lists no files");
            return rows;
        }
        throw InputError("it needs a heading such as file,class,scene,light,shutter,iso,aperture,auto");
    } catch (const InputError& error) {
        throw InputError(std::format("{}:{}: {}", file.string(), line, error.what()));
    }
}

}  // namespace bracket
