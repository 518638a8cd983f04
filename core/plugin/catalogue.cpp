#include "core/plugin/catalogue.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/dll/shared_library.hpp>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <format>
#include <set>

#include "core/api/plugin.hpp"
#include "core/store/environment.hpp"
#include "core/store/mapped_file.hpp"
#include "core/store/progress.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

/// The loader maps a truncated library without complaint, and the process dies on touching the missing part.
/// A linker writes the section table last, so a file that ends before the table does is incomplete.
bool is_whole_library(std::string_view bytes) {
    ElfW(Ehdr) header{};
    if (bytes.size() < sizeof header || !bytes.starts_with(ELFMAG)) return false;
    std::memcpy(&header, bytes.data(), sizeof header);
    return header.e_shoff <= bytes.size() &&
           std::size_t{header.e_shnum} * header.e_shentsize <= bytes.size() - header.e_shoff;
}

}  // namespace

PluginFile PluginFile::inspect(const fs::path& file) {
    PluginFile plugin{.file = file};
    try {
        const MappedFile mapped(file);
        const auto bytes = mapped.bytes();
        if (!is_whole_library(bytes)) throw InputError("it is not a shared library, or is cut short");
        const std::string_view mark = BRACKET_RECORD_MARK;
        const auto start = bytes.find(mark);
        if (start == std::string_view::npos) throw InputError("it has no BRACKET_PLUGIN(...)");
        const auto rest = bytes.substr(start + mark.size());
        std::vector<std::string> lines;
        boost::split(lines, rest.substr(0, rest.find('\0')), boost::is_any_of("\n"));
        lines.resize(3);
        check_plugin_name(lines[1]);
        plugin = {.name = lines[1], .summary = lines[2], .file = file, .content = hash_bytes(bytes)};
        if (lines[0] != BRACKET_COMPATIBILITY) {
            throw InputError(std::format("it was built for {}, and this Bracket has {}; rebuild it", lines[0],
                                         BRACKET_COMPATIBILITY));
        }
    } catch (const InputError& error) {
        plugin.problem = std::format("the plugin {} cannot be used: {}", file.string(), error.what());
    }
    return plugin;
}

void check_plugin_name(const std::string& name) {
    static const std::set<std::string> method_keys{"budget",    "candidates", "name", "repeats",
                                                   "templates", "use",        "views"};
    const bool plain = !name.empty() && name.size() <= 64 && name[0] >= 'a' && name[0] <= 'z' &&
                       name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
    if (!plain)
        throw InputError(std::format("the name '{}' must start with a letter, and have only a-z, 0-9, - and _", name));
    if (method_keys.contains(name))
        throw InputError(std::format("the name '{}' is a key of a scenario's [[method]]", name));
}

std::shared_ptr<Plugin> PluginFile::create(Parameters& parameters) const {
    Plugin* (*factory)(Parameters&) = nullptr;
    try {
        // Resolve every symbol now, not in mid-run. Never unload: tensors and exceptions may point into the library.
        const boost::dll::shared_library library(
            fs::absolute(file),
            boost::dll::load_mode::rtld_now | static_cast<boost::dll::load_mode::type>(RTLD_NODELETE));
        factory = &library.get<Plugin*(Parameters&)>("bracket_plugin_create");
    } catch (const std::system_error& error) {
        throw InputError(std::format("the plugin {} cannot be loaded: {}", file.string(), error.what()));
    }
    return std::shared_ptr<Plugin>(factory(parameters));
}

Catalogue::Catalogue(const std::vector<fs::path>& folders) {
    std::vector<fs::path> search{install_prefix() / "lib" / "bracket" / "plugins"};
    search.insert(search.end(), folders.begin(), folders.end());
    std::vector<std::string> from_environment;
    for (const auto& folder :
         boost::split(from_environment, environment("BRACKET_PLUGIN_PATH").value_or(""), boost::is_any_of(":"))) {
        if (!folder.empty()) search.emplace_back(folder);
    }
    std::set<fs::path> seen;
    for (const auto& folder : search) {
        std::error_code error;
        const std::set<fs::path> files(fs::directory_iterator(folder, error), {});
        if (error) tell(std::format("warning: cannot list the plugin folder {}: {}", folder.string(), error.message()));
        for (const auto& file : files) {
            if (file.extension() == ".so" && seen.insert(fs::weakly_canonical(file, error)).second)
                add(PluginFile::inspect(file));
        }
    }
    std::ranges::sort(plugins_, {}, &PluginFile::name);
}

void Catalogue::add(PluginFile plugin) {
    if (!plugin.problem.empty()) tell("warning: " + plugin.problem);
    if (plugin.name.empty()) return;
    const auto earlier = std::ranges::find(plugins_, plugin.name, &PluginFile::name);
    if (earlier == plugins_.end()) {
        plugins_.push_back(std::move(plugin));
        return;
    }
    const auto clash =
        std::format("{} and {} are both named '{}'", earlier->file.string(), plugin.file.string(), plugin.name);
    tell("warning: " + clash);
    // Picking one of two different methods would put a name on numbers that may not be its own.
    if (plugin.content != earlier->content) earlier->problem = clash + "; rename or remove one";
}

const PluginFile& Catalogue::find(const std::string& name) const {
    std::vector<std::string> names;
    for (const auto& plugin : plugins_) {
        if (plugin.name == name && !plugin.problem.empty()) throw InputError(plugin.problem);
        if (plugin.name == name) return plugin;
        names.push_back(plugin.name);
    }
    throw InputError(unknown_name("plugin", name, names));
}

}  // namespace bracket
