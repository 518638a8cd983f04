// ./bracket on a machine that lacks something. Nothing is installed: the programs that it calls are stand-ins.

#include "tests/support/support.hpp"

namespace bracket::test {
namespace {

constexpr const char* working_installer = R"(echo "asked for: $* with CUDA '$CONDA_OVERRIDE_CUDA'"
    mkdir -p "$4/conda-meta"; cd "$4/conda-meta"; shift 7
    for package; do : >"${package%% *}-1.json"; done)";

class BareMachine {
public:
    BareMachine() {
        for (const auto* file : {"bracket", "environment.yml", "tools/setup/setup.sh"}) {
            write_file(checkout() / file, read_file(source_tree() / file));
        }
        fs::create_directories(folder_ / "bin");
        for (const std::string tool : {"bash", "cksum", "dirname", "flock", "getconf", "ln", "mkdir", "readlink", "rm",
                                       "sed", "tail", "uname"}) {
            const auto found = must_run({"bash", "-c", "type -P " + tool}).out;
            fs::create_symlink(found.substr(0, found.size() - 1), folder_ / "bin" / tool);
        }
    }

    [[nodiscard]] fs::path checkout() const { return folder_ / "a checkout"; }

    void provide(const std::string& program, const std::string& script) const {
        write_file(folder_ / "bin" / program, "#!/bin/sh\n" + script + '\n');
        fs::permissions(folder_ / "bin" / program, fs::perms::owner_all);
    }

    [[nodiscard]] Finished set_up(const std::string& option = "") const {
        std::vector<std::string> words{"env",
                                       "-i",
                                       "HOME=" + folder_.path().string(),
                                       "PATH=" + (folder_ / "bin").string(),
                                       "bash",
                                       checkout() / "bracket",
                                       "setup"};
        if (!option.empty()) words.push_back(option);
        return run_program(words);
    }

private:
    TemporaryFolder folder_;
};

}  // namespace

TEST_CASE("Set-up refuses another platform before it downloads anything") {
    const BareMachine machine;
    machine.provide("uname", "echo Darwin arm64");
    machine.provide("micromamba", "echo downloading");
    const auto finished = machine.set_up();
    CHECK(finished.code == 2);
    CHECK_THAT(finished.err, ContainsSubstring("Darwin arm64") && ContainsSubstring("Linux on x86-64") &&
                                 !ContainsSubstring("downloading"));
}

TEST_CASE("Set-up says how to get an installer") {
    const auto finished = BareMachine().set_up();
    CHECK(finished.code == 2);
    CHECK_THAT(finished.err, ContainsSubstring("needs micromamba, mamba or conda") && ContainsSubstring("https://"));
}

TEST_CASE("Set-up starts an interrupted installation afresh, and does not repeat a finished one") {
    const BareMachine machine;
    const auto leftover = machine.checkout() / ".env/build/half-written";
    // micromamba exits with 0 on Ctrl-C.
    for (const std::string code : {"1", "0"}) {
        machine.provide("conda", R"(mkdir -p "$4/half-written"; exit )" + code);
        CHECK_THAT(machine.set_up().err, ContainsSubstring("the installation failed"));
        REQUIRE(fs::exists(leftover));
    }
    CHECK(fs::canonical(leftover).string().find(' ') == std::string::npos);  // The checkout's path has a space.

    machine.provide("conda", working_installer);
    CHECK_THAT(machine.set_up().err, ContainsSubstring("asked for: create") && ContainsSubstring("libtorch"));
    CHECK(!fs::exists(leftover));
    CHECK_THAT(machine.set_up().err, !ContainsSubstring("asked for"));
}

TEST_CASE("Set-up installs the CUDA build on request, and remembers it") {
    const BareMachine machine;
    machine.provide("conda", working_installer);
    CHECK_THAT(machine.set_up().err, ContainsSubstring("cpu*") && !ContainsSubstring("cuda*"));
    CHECK_THAT(machine.set_up("--cuda").err,
               ContainsSubstring("cuda*") && !ContainsSubstring("cpu*") && ContainsSubstring("with CUDA '12"));
    CHECK_THAT(machine.set_up().err, !ContainsSubstring("asked for"));
    CHECK_THAT(machine.set_up("--cpu").err, ContainsSubstring("cpu*"));
    CHECK(machine.set_up("--gpu").code == 2);
}

TEST_CASE("Set-up installs the CUDA build where there is a card, and keeps it where there is none") {
    const BareMachine machine;
    machine.provide("conda", working_installer);
    machine.provide("nvidia-smi", "echo 'GPU 0: NVIDIA H100'");
    CHECK_THAT(machine.set_up().err, ContainsSubstring("cuda*") && ContainsSubstring("with CUDA ''"));
    machine.provide("nvidia-smi", "echo 'No devices were found'; exit 6");
    CHECK_THAT(machine.set_up().err, !ContainsSubstring("asked for"));
}

TEST_CASE("Set-up does not replace a finished installation on meeting a card, since jobs may be using it") {
    const BareMachine machine;
    machine.provide("conda", working_installer);
    CHECK_THAT(machine.set_up().err, ContainsSubstring("cpu*"));
    machine.provide("nvidia-smi", "echo 'GPU 0: NVIDIA H100'");
    CHECK_THAT(machine.set_up().err, !ContainsSubstring("asked for") && ContainsSubstring("setup --cuda"));
}

}  // namespace bracket::test
