#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <iostream>

#include "core/plugin/catalogue.hpp"
#include "core/store/process.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"
#include "tools/command.hpp"

namespace bracket {
namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
namespace {

/// "my-method" gives "MyMethod". A name that the API already has, like "head", must not clash with it.
std::string class_name(const std::string& name, const std::string& role) {
    std::vector<std::string> words;
    for (auto& word : boost::split(words, name + "-" + role, boost::is_any_of("-_"))) {
        if (!word.empty()) word[0] = static_cast<char>(std::toupper(word[0]));
    }
    const auto joined = join(words, "");
    return joined == "CapturePolicy" ? "MyPolicy" : joined;
}

/// "cmake" or "generator": what Bracket itself was built with.
std::string build_tool(const std::string& name) {
    return Json::parse(read_file(install_prefix() / "lib/cmake/Bracket/tools.json")).at(name);
}

std::string presets() {
    const auto steps = [](const char* build) {
        return Json::array({{{"type", "configure"}, {"name", "default"}}, {{"type", "build"}, {"name", build}}});
    };
    const Json configure{{"name", "default"},
                         {"generator", build_tool("generator")},
                         {"binaryDir", "${sourceDir}/build"},
                         {"toolchainFile", (install_prefix() / "lib/cmake/Bracket/toolchain.cmake").string()}};
    return Json{{"version", 6},
                {"configurePresets", Json::array({configure})},
                {"buildPresets",
                 Json::array({{{"name", "default"}, {"configurePreset", "default"}},
                              {{"name", "check"}, {"configurePreset", "default"}, {"targets", "check"}}})},
                {"workflowPresets", Json::array({{{"name", "default"}, {"steps", steps("default")}},
                                                 {{"name", "check"}, {"steps", steps("check")}}})}}
               .dump(2) +
           '\n';
}

int new_plugin(const Arguments& arguments) {
    const auto& name = arguments.operands.front();
    check_plugin_name(name);
    if (arguments.has("policy") && arguments.has("predictor")) throw InputError("choose --policy or --predictor");
    const std::string role = arguments.has("policy") ? "policy" : "predictor";
    const Catalogue catalogue;
    if (const auto taken = std::ranges::find(catalogue.all(), name, &PluginFile::name);
        taken != catalogue.all().end()) {
        throw InputError(std::format("there is already a plugin named '{}', in {}", name, taken->file.string()));
    }
    const fs::path folder = arguments.get("out", name);
    if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
        throw InputError(std::format("{} already exists; choose another folder with --out", folder.string()));
    }

    const auto source_name = name == "test" ? "plugin.cpp" : name + ".cpp";
    const auto write = [&](const std::string& from, const std::string& to) {
        auto text = read_file(shipped("new_plugin") / from);
        boost::replace_all(text, "my-method", "@NAME@");
        boost::replace_all(text, "@NAME@.cpp", source_name);
        boost::replace_all(text, "@NAME@", name);
        boost::replace_all(text, "MyMethod", class_name(name, role));
        boost::replace_all(text, "@BASELINE@", role == "policy" ? "lens" : "zero");
        write_file(folder / to, text);
    };
    write(role + ".cpp", source_name);
    write(role + "_test.cpp", "test.cpp");
    write("CMakeLists.txt.in", "CMakeLists.txt");
    write("scenario.toml.in", "scenario.toml");
    write_file(folder / "CMakeUserPresets.json", presets());
    write_file(folder / ".gitignore", "/build/\n/results/\n/CMakeUserPresets.json\n");

    const auto in_folder = for_shell(fs::absolute(folder).string());
    const auto cmake = std::format("(cd {} && {} --workflow --preset", in_folder, for_shell(build_tool("cmake")));
    const auto bracket = for_shell((install_prefix() / "bin" / "bracket").string());
    std::cout << std::format("Wrote a {} in {}.\n\n", role, (folder / source_name).string())
              << std::format("Build it:\n  {} default)\n", cmake)
              << std::format("Run it:\n  {} run {}/scenario.toml --out {}/results\n", bracket, in_folder, in_folder)
              << std::format("Test it:\n  {} check)\n  {} plugins --test {} --path {}/build\n", cmake, bracket, name,
                             in_folder);
    return 0;
}

const bool registered = add_command(
    {.name = "new-plugin",
     .operands = "NAME",
     .summary = "Writes a working plugin, with its CMake project, a test and a scenario",
     .options = {{"predictor", "", "one that turns frames into a class; the default"},
                 {"policy", "", "one that decides what to shoot"},
                 {"out,o", "DIR", "the folder to make; the default is NAME"}},
     .examples = {"bracket new-plugin soft-vote", "bracket new-plugin mid-grey --policy -o ~/methods/mid-grey"},
     .run = new_plugin});

}  // namespace
}  // namespace bracket
