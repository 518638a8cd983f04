#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sensors/base/error.hpp"
#include "sensors/base/range.hpp"

namespace bracket {

/// A table, list or value of a TOML file, which knows where it was written and whether anyone has read it.
///
/// Readers ask for the keys they know, and `refuse_unknown_keys` then reports the rest. Defaults are added to the tree
/// as they are used, so `to_toml` gives the settings in effect. Every error is an InputError with file, line and key.
class Setting {
public:
    using Value = std::variant<bool, std::int64_t, double, std::string>;

    /// An empty table.
    Setting() = default;
    /// Paths in it are relative to `folder`, or else to the file.
    static Setting load(const std::filesystem::path& file, const std::filesystem::path& folder = {});
    static Setting parse(std::string_view text, const std::string& name, const std::filesystem::path& folder = {});

    /// Applies "key.path=value" from the command line. In a list of tables, a step of the path is a table's name.
    void assign(const std::string& assignment, std::string_view origin);
    /// The same with a copy of another setting, which keeps its own place in messages.
    void assign(std::string_view path, const Setting& value);

    /// Takes over the values of another table, which keep their own places in messages and count as read there.
    void overlay(Setting& changes);
    void erase(std::string_view key);
    void set_list(std::string_view key, const std::vector<Setting*>& items);
    void set(Value value) { value_ = std::move(value); }

    // Tables.
    Setting* find(std::string_view key);
    Setting& at(std::string_view key);
    Setting& get(std::string_view key, Value fallback);
    Setting& get_list(std::string_view key, const std::vector<Value>& fallback);
    /// One of an enumeration's names, which are given in its order.
    template <typename Enumeration>
    Enumeration get_choice(std::string_view key, Enumeration fallback, const std::vector<std::string>& names) {
        const auto& chosen = get(key, names.at(static_cast<std::size_t>(fallback))).choice(names);
        return static_cast<Enumeration>(std::ranges::find(names, chosen) - names.begin());
    }
    Setting& table(std::string_view key);
    /// A table's entries or a list's items. A lone value counts as a list of one.
    std::vector<Setting*> items();
    /// The same, but refuses a table or an empty list.
    std::vector<Setting*> list();
    [[nodiscard]] const std::string& key() const { return key_; }
    [[nodiscard]] bool is_table() const { return kind_ == Kind::table; }

    // Values.
    [[nodiscard]] bool flag() const;
    [[nodiscard]] int integer(Range range = {}) const;
    [[nodiscard]] double number(Range range = {}) const;
    std::vector<double> numbers(std::size_t count, Range range = {});
    [[nodiscard]] const std::string& text() const;
    [[nodiscard]] const std::string& choice(const std::vector<std::string>& choices) const;
    /// As `resolve_path` reads it, from the folder of the file that it was written in.
    [[nodiscard]] std::filesystem::path path() const;
    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
    /// The value as text, whatever its type.
    [[nodiscard]] std::string spelling() const;
    /// The same, but a list or table shows its items.
    [[nodiscard]] std::string full_spelling() const;
    /// A table's `name`, or else its `use`.
    [[nodiscard]] std::string name_in_list() const;

    /// Runs `read`, and adds this setting's place to any InputError that it throws.
    template <typename Read>
    [[nodiscard]] auto blame(Read read) const {
        try {
            return read();
        } catch (const InputError& error) {
            fail(error.what());
        }
    }
    [[noreturn]] void fail(std::string_view problem) const;
    void accept_all_keys();
    void refuse_unknown_keys(std::string_view kind = "key", bool nested = true) const;

    [[nodiscard]] std::string to_toml() const;

private:
    enum class Kind : std::uint8_t { table, list, value };
    friend struct TomlBridge;

    Setting& add(std::string_view key, Kind kind);
    Setting* child(std::string_view key);
    Setting& reach(std::string_view path, const std::string& place);
    template <typename Type>
    const Type& as(std::string_view expected) const;

    Kind kind_ = Kind::table;
    Value value_;
    std::list<Setting> children_;  // A list, so that references stay valid when defaults are added.
    std::string key_;
    std::string full_key_;
    std::string place_;
    std::filesystem::path folder_;
    std::vector<std::string> known_keys_;
};

}  // namespace bracket
