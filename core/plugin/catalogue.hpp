#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/store/hash.hpp"

namespace bracket {

class Parameters;
class Plugin;

/// A plugin's library, as its record describes it. None of its code runs until `create`.
struct PluginFile {
    std::string name;
    std::string summary;
    std::filesystem::path file;
    Hash content;
    std::string problem;  ///< why it cannot be used, naming the file; or empty

    static PluginFile inspect(const std::filesystem::path& file);

    /// Throws InputError, naming the file, if the library does not load.
    [[nodiscard]] std::shared_ptr<Plugin> create(Parameters& parameters) const;
};

/// The built-in plugins, and those in `folders` and $BRACKET_PLUGIN_PATH. A bad file is reported, and spoils no other.
class Catalogue {
public:
    explicit Catalogue(const std::vector<std::filesystem::path>& folders = {});

    /// By name.
    [[nodiscard]] const std::vector<PluginFile>& all() const { return plugins_; }
    /// Throws InputError with the nearest name, or with what is wrong with the plugin.
    [[nodiscard]] const PluginFile& find(const std::string& name) const;

private:
    void add(PluginFile plugin);

    std::vector<PluginFile> plugins_;
};

/// Throws InputError unless a scenario could use this as a plugin's name.
void check_plugin_name(const std::string& name);

}  // namespace bracket
