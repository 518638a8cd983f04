#include "tests/support/study.hpp"

namespace bracket::test {

std::string methods(const std::vector<std::string>& uses) {
    std::string text;
    for (const auto& use : uses) {
        text += "[[method]]\nuse = '" + use + "'\n";
        if (!use.ends_with("promptalign")) continue;
        text += "promptalign = {checkpoint = '" + reference("maple/model.pth.tar-2").string() + "', means = '" +
                reference("maple/vis_means.pt").string() + "', variances = '" +
                reference("maple/vis_vars.pt").string() + "'}\n";
    }
    return text;
}

std::string faulty_folder() { return "plugins=" + (install_prefix() / "tests/faulty").string(); }

Study::Study(const std::string& tables)
    : file(tiny_scenario(folder, tables)), cache_("BRACKET_CACHE", folder / "cache") {}

std::vector<std::string> Study::command(const std::string& out, const std::vector<std::string>& changes) const {
    std::vector<std::string> words{"run", file, "--device", "cpu", "--out", folder / out};
    for (const auto& change : changes) {
        if (!change.starts_with("--")) words.emplace_back("--set");
        words.push_back(change);
    }
    return words;
}

std::vector<RunResults> Study::run(const std::string& out, const std::vector<std::string>& changes) {
    last = must_run_bracket(command(out, changes));
    return read_results(folder / out).runs;
}

std::string Study::refusal(const std::vector<std::string>& changes) const {
    const auto finished = run_bracket(command("refused", changes));
    CHECK(finished.code == 2);
    CHECK(!fs::exists(folder / "refused/results.h5"));
    return finished.err;
}

void check_same(const RunResults& found, const RunResults& expected) {
    CAPTURE(expected.name);
    CHECK(found.scene == expected.scene);
    CHECK(found.light == expected.light);
    CHECK(found.label == expected.label);
    CHECK(found.predicted == expected.predicted);
    CHECK(found.confidence == expected.confidence);
    CHECK(found.kept == expected.kept);
    CHECK(found.views == expected.views);
    CHECK(found.logged == expected.logged);
    CHECK(found.by_exposure == expected.by_exposure);
}

void put_shape(const fs::path& file, const std::string& shape, int number) {
    write_file(file, read_file(reference("shapes") / shape / (std::to_string(number) + ".png")));
}

}  // namespace bracket::test
