#include "sensors/io/setting.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <format>
#include <ranges>
#include <sstream>

#include "sensors/io/files.hpp"

namespace bracket {
namespace {

constexpr std::size_t file_limit_bytes = 128 * std::size_t{1024};
constexpr int depth_limit = 16;

/// toml++ recurses once for each part of a dotted key, and sets no limit of its own.
toml::table parse_toml(std::string_view text, const std::string& name) {
    constexpr int most_dots = 10'000;
    if (std::ranges::count(text, '.') > most_dots)
        throw InputError(std::format("{} has more than {} dots, so its keys may be nested too deep", name, most_dots));
    return toml::parse(text);
}

}  // namespace

/// Converts to and from toml++, which stays out of the header.
struct TomlBridge {
    /// `file` is empty for a value from the command line, which has no lines.
    static void read(const toml::node& node, Setting& setting, const std::string& file, int depth = 0) {
        if (!file.empty() && depth > 0) setting.place_ = std::format("{}:{}", file, node.source().begin.line);
        if (depth > depth_limit) setting.fail(std::format("nested more than {} deep", depth_limit));
        setting.children_.clear();
        setting.kind_ = Setting::Kind::value;
        if (const auto* table = node.as_table()) {
            setting.kind_ = Setting::Kind::table;
            for (const auto& [key, item] : *table) read(item, setting.add(key.str(), {}), file, depth + 1);
        } else if (const auto* list = node.as_array()) {
            setting.kind_ = Setting::Kind::list;
            for (const auto& item : *list) read(item, setting.add("", {}), file, depth + 1);
        } else if (const auto* flag = node.as_boolean()) {
            setting.value_ = flag->get();
        } else if (const auto* integer = node.as_integer()) {
            setting.value_ = integer->get();
        } else if (const auto* number = node.as_floating_point()) {
            setting.value_ = number->get();
        } else if (const auto* text = node.as_string()) {
            setting.value_ = text->get();
        } else {
            setting.fail("dates and times must be in quotes");
        }
    }

    static void append(const Setting& setting, toml::array& out) {
        if (setting.kind_ == Setting::Kind::value) {
            std::visit([&](const auto& value) { out.push_back(value); }, setting.value_);
            return;
        }
        toml::array items;
        for (const auto& child : setting.children_) append(child, items);
        if (setting.kind_ == Setting::Kind::list) {
            out.push_back(std::move(items));
            return;
        }
        toml::table table;
        auto item = items.begin();
        for (const auto& child : setting.children_) {
            if (!child.is_table() || !child.children_.empty()) table.insert(child.key_, std::move(*item));
            ++item;
        }
        out.push_back(std::move(table));
    }
};

Setting Setting::load(const std::filesystem::path& file, const std::filesystem::path& folder) {
    return parse(read_file(file, file_limit_bytes), file.string(), folder.empty() ? file.parent_path() : folder);
}

Setting Setting::parse(std::string_view text, const std::string& name, const std::filesystem::path& folder) {
    Setting root;
    root.place_ = name;
    root.folder_ = folder;
    try {
        TomlBridge::read(parse_toml(text, name), root, name);
    } catch (const toml::parse_error& error) {
        throw InputError(
            std::format("{}:{}: not valid TOML in UTF-8: {}", name, error.source().begin.line, error.description()));
    }
    return root;
}

Setting& Setting::reach(std::string_view path, const std::string& place) {
    if (std::ranges::count(path, '.') > depth_limit) throw InputError(place + ": nested too deep");

    if (std::ranges::any_of(path, boost::is_cntrl())) throw InputError(place + ": the key has a control character");

    Setting* target = this;
    std::string key;
    for (const auto step : std::views::split(path, '.')) {
        key += boost::trim_copy(std::string(step.begin(), step.end()));
        const auto goes_on = [&](const Setting& item) { return item.name_in_list().starts_with(key + '.'); };
        if (target->kind_ == Kind::list && target->child(key) == nullptr &&
            std::ranges::any_of(target->children_, goes_on)) {
            key += '.';  // The name has a dot in it.
            continue;
        }
        if (target->kind_ == Kind::value) throw InputError(std::format("{}: {} has no keys", place, target->full_key_));
        Setting* next = target->child(key);
        if (next == nullptr && target->kind_ == Kind::list) {
            std::vector<std::string> names;
            for (const auto& item : target->children_) names.push_back(item.name_in_list());
            throw InputError(std::format("{}: {}", place, unknown_name(target->key_, key, names)));
        }
        if (next == nullptr) {
            next = &target->add(key, Kind::table);
            next->place_ = place;
        }
        target = next;
        key.clear();
    }
    if (path.empty() || !key.empty()) throw InputError(std::format("{}: '{}' is not the whole of a key", place, path));
    return *target;
}

void Setting::assign(std::string_view path, const Setting& value) {
    auto& target = reach(path, std::format("{}: {}", value.place_, value.full_key_));
    const auto key = target.key_;
    target = value;
    target.key_ = key;
}

void Setting::assign(const std::string& assignment, std::string_view origin) {
    const auto place = std::format("{} {}", origin, assignment);
    const auto equals = assignment.find('=');
    if (equals == std::string::npos) throw InputError(place + ": expected KEY=VALUE");
    auto* target = &reach(std::string_view(assignment).substr(0, equals), place);
    target->place_ = place;
    target->folder_.clear();  // A path typed on the command line is relative to the working folder.
    const auto value = boost::trim_copy(assignment.substr(equals + 1));
    try {
        TomlBridge::read(parse_toml("value = " + value, std::string(origin)).at("value"), *target, "");
    } catch (const toml::parse_error&) {
        TomlBridge::read(toml::value(value), *target, "");  // The shell has taken the quotes off a string.
    }
}

void Setting::overlay(Setting& changes) {
    for (auto& change : changes.children_) {
        auto* own = child(change.key_);
        if (own != nullptr && own->is_table() && change.is_table()) {
            own->overlay(change);
        } else {
            (own != nullptr ? *own : children_.emplace_back()) = change;
        }
    }
    changes.accept_all_keys();
}

void Setting::accept_all_keys() {
    for (auto* item : items()) {
        if (item != this) item->accept_all_keys();
    }
}

void Setting::erase(std::string_view key) {
    std::erase_if(children_, [&](const Setting& item) { return item.key_ == key; });
}

void Setting::set_list(std::string_view key, const std::vector<Setting*>& items) {
    erase(key);
    auto& list = add(key, Kind::list);
    for (const auto* item : items) list.children_.push_back(*item);
}

Setting& Setting::add(std::string_view key, Kind kind) {
    auto& added = children_.emplace_back();
    added.kind_ = kind;
    added.key_ = key;
    added.full_key_ = full_key_ + (full_key_.empty() || key.empty() ? "" : ".") + added.key_;
    added.place_ = place_;
    added.folder_ = folder_;
    return added;
}

std::string Setting::name_in_list() const {
    for (const auto* key : {"name", "use"}) {
        const auto found = std::ranges::find(children_, key, &Setting::key_);
        if (found != children_.end()) return found->spelling();
    }
    return {};
}

Setting* Setting::child(std::string_view key) {
    const auto found = std::ranges::find_if(
        children_, [&](const Setting& item) { return (is_table() ? item.key_ : item.name_in_list()) == key; });
    return found == children_.end() ? nullptr : &*found;
}

Setting* Setting::find(std::string_view key) {
    if (!is_table()) fail("expected a table of keys");
    if (std::ranges::find(known_keys_, key) == known_keys_.end()) known_keys_.emplace_back(key);
    return child(key);
}

Setting& Setting::at(std::string_view key) {
    if (auto* found = find(key)) return *found;
    for (const auto& item : children_) {
        const bool unread = std::ranges::find(known_keys_, item.key_) == known_keys_.end();
        if (unread && edit_distance(item.key_, key) <= 1 + (key.size() / 6)) {
            item.fail(unknown_name("key", item.key_, {std::string(key)}));
        }
    }
    fail(std::format("the key '{}' is missing", key));
}

Setting& Setting::get(std::string_view key, Value fallback) {
    if (auto* found = find(key)) return *found;
    auto& added = add(key, Kind::value);
    added.value_ = std::move(fallback);
    return added;
}

Setting& Setting::get_list(std::string_view key, const std::vector<Value>& fallback) {
    if (auto* found = find(key)) return *found;
    auto& added = add(key, Kind::list);
    for (const auto& value : fallback) added.add("", Kind::value).value_ = value;
    return added;
}

Setting& Setting::table(std::string_view key) {
    auto* found = find(key);
    if (found != nullptr && !found->is_table()) found->fail("expected a table of keys");
    return found != nullptr ? *found : add(key, Kind::table);
}

std::vector<Setting*> Setting::items() {
    if (kind_ == Kind::value) return {this};
    std::vector<Setting*> all;
    for (auto& item : children_) {
        if (is_table()) known_keys_.push_back(item.key_);
        all.push_back(&item);
    }
    return all;
}

std::vector<Setting*> Setting::list() {
    if (is_table()) fail("expected a list");
    if (kind_ == Kind::list && children_.empty()) fail("the list is empty");
    return items();
}

template <typename Type>
const Type& Setting::as(std::string_view expected) const {
    if (kind_ != Kind::value || !std::holds_alternative<Type>(value_)) {
        const bool quoted = kind_ == Kind::value && std::holds_alternative<std::string>(value_);
        fail(std::format("expected {}, not {}", expected,
                         quoted ? std::format("the text \"{}\"", spelling()) : spelling()));
    }
    return std::get<Type>(value_);
}

bool Setting::flag() const { return as<bool>("true or false"); }

int Setting::integer(Range range) const {
    range.low = std::max<double>(range.low, std::numeric_limits<int>::min());
    const double value = number(range);
    if (value != std::floor(value)) fail(std::format("expected a whole number, not {}", value));
    if (value > std::numeric_limits<int>::max()) fail(std::format("{} is too large", value));
    return static_cast<int>(value);
}

double Setting::number(Range range) const {
    const auto* whole = kind_ == Kind::value ? std::get_if<std::int64_t>(&value_) : nullptr;
    const double value = whole != nullptr ? static_cast<double>(*whole) : as<double>("a number");
    if (!std::isfinite(value) || !range.contains(value)) {
        fail(std::format("expected a number {}, not {}", to_string(range), value));
    }
    return value;
}

std::vector<double> Setting::numbers(std::size_t count, Range range) {
    std::vector<double> values;
    for (const auto* item : list()) values.push_back(item->number(range));
    if (values.size() != count) fail(std::format("expected {} numbers", count));
    return values;
}

const std::string& Setting::text() const { return as<std::string>("text in quotes"); }

const std::string& Setting::choice(const std::vector<std::string>& choices) const {
    if (std::ranges::find(choices, text()) == choices.end()) fail(unknown_name("value", text(), choices));
    return text();
}

std::filesystem::path Setting::path() const { return resolve_path(text(), folder_); }

std::string Setting::spelling() const {
    if (kind_ != Kind::value) return is_table() ? "a table" : "a list";
    return std::visit([](const auto& value) { return std::format("{}", value); }, value_);
}

std::string Setting::full_spelling() const {
    if (kind_ == Kind::value) return spelling();
    std::vector<std::string> parts;
    for (const auto& item : children_) parts.push_back((is_table() ? item.key_ + " = " : "") + item.full_spelling());
    return is_table() ? '{' + join(parts) + '}' : '[' + join(parts) + ']';
}

void Setting::fail(std::string_view problem) const {
    std::string prefix;
    for (const auto& part : {place_, full_key_}) prefix += part.empty() ? "" : part + ": ";
    throw InputError(prefix + std::string(problem));
}

void Setting::refuse_unknown_keys(std::string_view kind, bool nested) const {
    for (const auto& item : children_) {
        if (is_table() && std::ranges::find(known_keys_, item.key_) == known_keys_.end()) {
            item.fail(unknown_name(kind, item.key_, known_keys_));
        }
        if (nested) item.refuse_unknown_keys(kind);
    }
}

std::string Setting::to_toml() const {
    toml::array holder;
    TomlBridge::append(*this, holder);
    std::ostringstream text;
    text << toml::toml_formatter(holder.front(), toml::format_flags::allow_unicode_strings);
    return text.str();
}

}  // namespace bracket
