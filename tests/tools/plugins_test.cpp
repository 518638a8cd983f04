// Writing, building, listing and testing plugins, as an author does.

#include <boost/algorithm/string.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/results/score.hpp"
#include "tests/support/support.hpp"

namespace bracket::test {
namespace {

fs::path test_plugins(const std::string& name) { return install_prefix() / "tests" / name; }

/// The indented line of the instructions that has this text.
std::string printed_command(const std::string& instructions, const std::string& text) {
    const auto start = instructions.rfind('\n', instructions.find(text)) + 1;
    return instructions.substr(start, instructions.find('\n', start) - start);
}

}  // namespace

TEST_CASE("The plugin reference is what the plugins declare") {
    INFO("Run: ./bracket plugins --format markdown > docs/plugins.md");
    CHECK(must_run_bracket({"plugins", "--format", "markdown"}).out == read_file(source_tree() / "docs/plugins.md"));
    CHECK_THAT(must_run_bracket({"plugins", "zero"}).out,
               ContainsSubstring("zero.keep = 0.3  (number: above 0 up to 1)"));
}

TEST_CASE("Every built-in plugin passes bracket plugins --test") {
    for (const auto& file : fs::directory_iterator(built_in_plugin("lens").parent_path())) {
        std::vector<std::string> words{"plugins", "--test", file.path().stem()};
        if (words.back() == "promptalign") {
            words.insert(words.end(), {"--set", "checkpoint=" + reference("maple/model.pth.tar-2").string(), "--set",
                                       "means=" + reference("maple/vis_means.pt").string(), "--set",
                                       "variances=" + reference("maple/vis_vars.pt").string()});
        }
        CHECK_THAT(must_run_bracket(words).out, ContainsSubstring("ok      answers for black, white"));
    }
}

TEST_CASE("bracket plugins --test catches each kind of fault") {
    const auto [fault, verdict] = GENERATE(table<std::string, std::string>({
        {"random", "FAILED  gives the same answers twice"},
        {"member", "FAILED  gives the same answers when restarted"},
        {"flat", "FAILED  answers for black, white"},
        {"throw", "FAILED  runs on ordinary scenes"},
    }));
    const auto finished =
        run_bracket({"plugins", "--test", "faulty", "--path", test_plugins("faulty"), "--set", "fault=" + fault});
    CHECK(finished.code == 1);
    CHECK_THAT(finished.out, ContainsSubstring(verdict));
}

TEST_CASE("A bad plugin is named, and spoils no other") {
    const TemporaryFolder folder;
    const auto good = read_file(test_plugins("faulty") / "faulty.so");
    const auto [bytes, name, problem] = GENERATE_COPY(table<std::string, std::string, std::string>({
        {"#!/bin/sh\n", "", "not a shared library"},
        {good.substr(0, good.size() / 2), "", "cut short"},
        {read_file(install_prefix() / "lib/libbracket_base.so"), "", "no BRACKET_PLUGIN"},
        {boost::replace_all_copy(good, "plugin API 1,", "plugin API 0,"), "faulty", "built for plugin API 0"},
        {read_file(test_plugins("old_abi") / "old_abi.so"), "unresolved", "libstdc++ before C++11"},
        {read_file(test_plugins("unresolved") / "unresolved.so"), "unresolved", "defined_nowhere"},
        {boost::replace_all_copy(good, "\nfaulty\n", "\nrandom\n"), "random", "are both named 'random'"},
    }));
    CAPTURE(problem);
    write_file(folder / "plugins/bad.so", bytes);
    const ScopedVariable path("BRACKET_PLUGIN_PATH", "::" + (folder / "plugins").string());

    const auto listing = must_run_bracket({"plugins"});
    CHECK_THAT(listing.out, ContainsSubstring("zero-shot"));
    CHECK_THAT(listing.err, ContainsSubstring((folder / "plugins/bad.so").string()) && ContainsSubstring(problem));
    must_run_bracket({"run", tiny_scenario(folder, "[[method]]\nuse = 'auto'"), "--out", folder / "out"});
    if (name.empty()) return;
    const auto refused =
        run_bracket({"run", tiny_scenario(folder, "[[method]]\nuse = '" + name + "'"), "--out", folder / "out"});
    CHECK(refused.code == 2);
    CHECK_THAT(refused.err.substr(refused.err.find("error:")),
               ContainsSubstring("bad.so") && ContainsSubstring(problem));
}

TEST_CASE("A new plugin builds, passes its tests and runs, by the commands that are printed") {
    const std::string role = GENERATE("--predictor", "--policy");
    const TemporaryFolder folder;
    const auto project = folder / "my project";
    const auto instructions = must_run_bracket({"new-plugin", "first-try", role, "-o", project}).out;
    for (const auto* step : {"--preset default", "--preset check", "plugins --test"})
        must_run({"sh", "-c", printed_command(instructions, step)});
    CHECK(run_bracket({"new-plugin", "first-try", "-o", project}).code == 2);

    const auto run = [&] {
        must_run_bracket({"run", project / "scenario.toml", "--out", project / "results", "--set",
                          "model.name=" + reference("tiny-clip").string(), "--set",
                          "data.path=" + reference("shapes").string(), "--set", "data.classes=folders", "--set",
                          "data.limit=4"});
        return read_results(project / "results/results.h5").runs;
    };
    const auto before = run();
    write_file(project / "first-try.cpp",
               boost::replace_first_copy(read_file(project / "first-try.cpp"), "log(\"e", "log(\"edited_e"));
    must_run({"sh", "-c", printed_command(instructions, "--preset default")});
    const auto after = run();
    CHECK(after.at(1).compute_s == before.at(1).compute_s);
    CHECK(after.at(2).logged.begin()->first.starts_with("edited_"));
    CHECK(read_results(project / "results/earlier/results-1.h5").runs.at(2).logged == before.at(2).logged);
}

TEST_CASE("The examples build outside the tree against an installation, and work") {
    const TemporaryFolder folder;
    must_run({cmake_program(), "--install", install_prefix(), "--prefix", folder / "installed"});
    const auto bracket = folder / "installed/bin/bracket";
    const auto* generator =
        read_file(install_prefix() / "CMakeCache.txt").find("CMAKE_GENERATOR:INTERNAL=Ninja") == std::string::npos
            ? "Unix Makefiles"
            : "Ninja";
    std::map<std::string, RunResults> runs;
    for (const std::string name : {"tent", "reshoot"}) {
        const auto example = source_tree() / "examples" / name;
        const auto build = folder / name;
        fs::copy(example, folder / (name + "-source"), fs::copy_options::none);
        must_run({cmake_program(), "-S", folder / (name + "-source"), "-B", build, "-G", generator, "--toolchain",
                  folder / "installed/lib/cmake/Bracket/toolchain.cmake"});
        must_run({cmake_program(), "--build", build, "--target", "check"});
        must_run({bracket, "plugins", "--test", name, "--path", build});
        must_run(
            {bracket, "run", example / "scenario.toml", "--set", "plugins=" + build.string(), "--out", build / "out"});
        for (auto& run : read_results(build / "out/results.h5").runs) runs[run.method] = std::move(run);
    }
    CHECK(score(runs.at("reshoot")).ci_low > score(runs.at("auto")).ci_high);
    CHECK(std::ranges::max(runs.at("reshoot").shots) <= 3);
    CHECK(runs.at("tent").confidence != runs.at("auto").confidence);
}

}  // namespace bracket::test
