// Sweeps, shards, interruptions and the cache, as a user runs them.

#include <csignal>
#include <format>
#include <regex>
#include <thread>

#include "core/store/cache_space.hpp"
#include "sensors/base/random.hpp"
#include "tests/support/study.hpp"

namespace bracket::test {
namespace {

int number_after(const std::string& text, const std::string& words) {
    const auto place = text.find(words);
    INFO(text);
    REQUIRE(place != std::string::npos);
    return std::stoi(text.substr(place + words.size()));
}

void check_all_same(const Results& found, const Results& expected) {
    REQUIRE(found.runs.size() == expected.runs.size());
    REQUIRE(found.surveys.size() == expected.surveys.size());
    for (std::size_t index = 0; index < found.runs.size(); ++index) check_same(found.runs[index], expected.runs[index]);
    for (std::size_t index = 0; index < found.surveys.size(); ++index)
        check_same(found.surveys[index], expected.surveys[index]);
}

std::vector<fs::path> pieces_in(const fs::path& folder) {
    std::vector<fs::path> pieces(fs::recursive_directory_iterator(folder), {});
    std::erase_if(pieces, [](const fs::path& path) { return path.extension() != ".piece"; });
    return pieces;
}

}  // namespace

TEST_CASE("Each point of a sweep gives what a run of its own does, and they share encodings") {
    Study study(methods({"lens", "mvp"}) +
                "[sweep]\nseed = [0, 1]\ndata.lights = [['l1'], ['l1', 'l5']]\n'method.mvp.budget' = [3, 6]");
    const auto dry = must_run_bracket(study.command("out", {"--dry-run", "data.limit=2"})).out;
    CHECK(!fs::exists(study.folder / "out"));
    const auto runs = study.run("out", {"data.limit=2"});
    const int views = 2 * 2 * 2 * (27 + (6 * 3));
    CHECK(number_after(study.last.err, "Encoded ") == views);
    CHECK(number_after(dry, "Views to encode: ") == views);
    REQUIRE(runs.size() == 2 * 2 * 3);
    CHECK(runs[9].name == "lens,data.lights=[l1, l5],seed=1");
    CHECK(runs[11].swept_values == std::vector<std::string>{"[l1, l5]", "1", "6"});
    CHECK(must_run_bracket({"report", study.folder / "out", "--format", "csv"})
              .out.starts_with("method,data.lights,seed,method.mvp.budget,n,"));
    CHECK_THAT(read_file(study.folder / "out/report.html"), ContainsSubstring("data:image/jpeg;base64,"));

    const ScopedVariable other_cache("BRACKET_CACHE", study.folder / "other");
    check_same(study.run("alone", {"data.limit=2", "seed=1", "data.lights=['l1', 'l5']", "method.mvp.budget=6"}).at(1),
               runs[11]);
    write_file(study.folder / "resolved.toml", read_results(study.folder / "out").scenario);
    study.file = study.folder / "resolved.toml";
    CHECK(number_after(must_run_bracket(study.command("out", {"--dry-run"})).out, "Views to encode: ") == 0);
    CHECK(study.run("out", {"sweep.seed=[0, 1, 2]"}).size() == 18);
    CHECK(number_after(study.last.err, "Encoded ") == views / 2);
}

TEST_CASE("Methods, models, cameras and rigs can be swept, and a bad point stops the sweep before any work") {
    Study study(methods({"zero"}));
    fs::copy(reference("tiny-clip"), study.folder / "copy");
    const auto runs = study.run("out", {"data.limit=1", "data.lights=l1", "sweep.method.zero.use=['zero', 'fixed+mta']",
                                        "sweep.data.rig=['es-screen', 'es-print']",
                                        "sweep.\"data.camera\"=['canon-eos-rp', 'sony-imx264']", "exposures.iso=400",
                                        std::format("sweep.model.name=['{}', '{}']", reference("tiny-clip").string(),
                                                    (study.folder / "copy").string())});
    REQUIRE(runs.size() == 16);
    CHECK(runs[15].method == "fixed+mta");
    CHECK(runs[15].model == study.folder / "copy");
    CHECK_THAT(runs[15].studio, ContainsSubstring("IMX264"));
    CHECK(runs[15].shot_overhead_s == 0.03);
    check_same(runs[15], runs[7]);
    CHECK(runs[1].confidence != runs[3].confidence);

    CHECK_THAT(study.refusal({"sweep.method.zero.zero.keep=[0.5, 2]"}), ContainsSubstring("not 2"));
    CHECK_THAT(study.refusal({"sweep.data.ligths=['l1']"}), ContainsSubstring("did you mean 'lights'"));
    CHECK_THAT(study.refusal({"sweep.method.zeor.budget=[1]"}), ContainsSubstring("did you mean 'zero'"));
    CHECK_THAT(study.refusal({"sweep.seed=[1, 1]"}), ContainsSubstring("listed twice"));
    CHECK_THAT(study.refusal({std::format("sweep.data.path=['{}', '/nowhere']", reference("shapes").string())}),
               ContainsSubstring("/nowhere") && !ContainsSubstring("Running"));
}

TEST_CASE("The price of an episode does not move when the cache is warm") {
    Study study(methods({"lens", "mvp"}));
    const auto cold = study.run("cold");
    const auto warm = study.run("warm");
    // Only the plugins' own time is measured again. An episode that was not charged would cost a small part of this.
    for (std::size_t index = 0; index < cold.size(); ++index) {
        CHECK(warm[index].views == cold[index].views);
        CHECK(std::ranges::min(warm[index].compute_s) > std::ranges::min(cold[index].compute_s) / 2);
    }
    CHECK(must_run_bracket({"stopwatch", study.file, "--episodes", "1", "--format", "csv"})
              .out.starts_with("run,episodes,compute_s,stopwatch_s,error_percent\nlens,1,"));
}

TEST_CASE("bracket bench gives a figure and a limit for each part that is asked for") {
    const auto printed =
        must_run_bracket({"bench", "--model", reference("tiny-clip"), "--device", "cpu", "--format", "csv", "--only",
                          "encoder", "--only", "jpeg", "--only", "mvp", "--only", "promptalign", "--only", "warm"})
            .out;
    const std::regex row(R"(\n[a-zA-Z ]+,\d+\.\d+,\d+\.\d+,)");
    CHECK(std::distance(std::sregex_iterator(printed.begin(), printed.end(), row), {}) == 5);
}

TEST_CASE("Shards merge to the results of one process, and only whole, matching sets do") {
    Study study(methods({"lens+tda", "mvp", "faulty"}) + "[sweep]\nseed = [0, 1]");
    const auto shard = [&](const std::string& which, const std::string& change = "data.limit=4") {
        const ScopedVariable own_cache("BRACKET_CACHE", study.folder / ("cache" + which.substr(0, 1)));
        must_run_bracket(study.command("shards", {faulty_folder(), "--shard=" + which, change}));
    };
    const auto failed_merge = [&] {
        const auto finished = run_bracket({"merge", study.folder / "shards"});
        CHECK(finished.code == 1);
        CHECK(!fs::exists(study.folder / "shards/results.h5"));
        return finished.err;
    };
    shard("2/3");
    CHECK_THAT(failed_merge(), ContainsSubstring("lacks the shards 0/3, 1/3"));
    CHECK(run_bracket({"report", study.folder / "shards/shards/2-of-3.h5"}).code == 2);
    shard("0/3");
    shard("1/3", "data.limit=3");
    CHECK_THAT(failed_merge(), ContainsSubstring("the shard 1/3 does not match"));
    shard("1/3");
    must_run_bracket({"merge", study.folder / "shards"});
    study.run("one", {faulty_folder(), "data.limit=4"});
    check_all_same(read_results(study.folder / "shards"), read_results(study.folder / "one"));
    CHECK(read_results(study.folder / "shards").gallery.size() == 8);
    CHECK_THAT(study.refusal({"--shard=3/3"}), ContainsSubstring("expected I/N"));

    study.run("one", {faulty_folder(), "data.limit=4", "--shard=0/1"});
    must_run_bracket({"merge", study.folder / "one"});

    // More shards than episodes.
    for (const auto* which : {"--shard=0/3", "--shard=1/3", "--shard=2/3"})
        must_run_bracket(study.command("few", {"--only=lens+tda", "seed=0", "data.limit=1", which}));
    must_run_bracket({"merge", study.folder / "few"});
    CHECK(read_results(study.folder / "few").runs.at(0).scene.size() == 2);
}

TEST_CASE("A run that is killed 100 times loses no finished work, and ends as an unbroken one") {
    Study study(methods({"random+tda", "zero", "mvp"}) + "budget = 3");
    const std::vector<std::string> changes{"data.limit=48", "data.repeats=2"};
    study.run("unbroken", changes);
    const auto expected = read_results(study.folder / "unbroken");
    Random random(0);
    int kills = 0;
    for (int round = 0; kills < 100; ++round) {
        const auto out = std::format("round{}", round);
        fs::remove_all(study.folder / "cache/episodes");
        for (int code = -1, finished = 0; code != 0;) {
            const Process process(bracket_command(study.command(out, changes)));
            // Most blows fall in the episodes, the merge or the writing of results, and some while it starts.
            if (random.below(10) > 0) wait_until_told(process, "Running");
            std::this_thread::sleep_for(std::chrono::microseconds(random.below(120'000)));
            if (kills < 100) send(process, random.coin() ? SIGKILL : SIGINT);
            const auto ended = process.wait();
            INFO(ended.err);
            code = ended.code;
            REQUIRE((code == 0 || code == 128 + SIGKILL || code == 128 + SIGINT));
            kills += code == 0 ? 0 : 1;
            if (fs::exists(study.folder / out / "results.h5")) CHECK(read_results(study.folder / out).runs.size() == 3);
            if (ended.err.find("Running: ") == std::string::npos) continue;
            CHECK(std::exchange(finished, number_after(ended.err, "Running: ")) <=
                  number_after(ended.err, "Running: "));
        }
        check_all_same(read_results(study.folder / out), expected);
    }
}

TEST_CASE("A disk that fills up stops the run, and the same command finishes it") {
    Study study(methods({"random+tda", "lens"}));
    study.run("unbroken");
    fs::remove_all(study.folder / "cache/episodes");
    // A limit on the size of a file makes a write fail half way, as a full disk does: in the cache, then in results.h5.
    for (const auto* blocks : {"2", "200"}) {
        auto words = bracket_command(study.command("full", {}));
        words.insert(words.begin(), {"sh", "-c", R"(trap '' XFSZ; ulimit -f "$0"; exec "$@")", blocks});
        const auto finished = run_program(words);
        CHECK(finished.code == 1);
        CHECK_THAT(finished.err, ContainsSubstring("cannot write"));
        CHECK(!fs::exists(study.folder / "full/results.h5"));
    }
    study.run("full");
    CHECK(number_after(study.last.err, "Encoded ") == 0);
    check_all_same(read_results(study.folder / "full"), read_results(study.folder / "unbroken"));
}

TEST_CASE("The cache can be shared, damaged, capped and cleared without changing a result") {
    Study study(methods({"lens", "zero"}));
    const Process other(bracket_command(study.command("other", {})));
    study.run("first");
    REQUIRE(other.wait().code == 0);
    const auto expected = read_results(study.folder / "first");
    check_all_same(read_results(study.folder / "other"), expected);

    Random random(0);
    for (const auto& piece : pieces_in(study.folder / "cache")) {
        auto bytes = read_file(piece);
        bytes[random.below(static_cast<int>(bytes.size()))] ^= 1;
        write_file(piece, random.coin() ? bytes : bytes.substr(0, bytes.size() / 2));
    }
    study.run("damaged");
    CHECK(number_after(study.last.err, "Encoded ") == 12 * (27 + 4));
    check_all_same(read_results(study.folder / "damaged"), expected);

    const auto used_bytes = [] {
        std::uint64_t total = 0;
        for (const auto& part : measure_cache()) total += part.disk_bytes;
        return total;
    };
    REQUIRE(used_bytes() > 400'000);
    const ScopedVariable limit("BRACKET_CACHE_LIMIT", "200kB");
    must_run_bracket({"cache", "trim"});
    study.run("capped");
    CHECK(used_bytes() <= 200'000);
    CHECK(used_bytes() > 50'000);
    check_all_same(read_results(study.folder / "capped"), expected);

    write_file(study.folder / "cache/scenes/mine.txt", "not Bracket's");
    CHECK_THAT(must_run_bracket({"cache", "clear"}).out, ContainsSubstring("holds 0 B"));
    CHECK(fs::exists(study.folder / "cache/scenes/mine.txt"));
    const ScopedVariable no_unit("BRACKET_CACHE_LIMIT", "20");
    CHECK_THAT(study.refusal({}), ContainsSubstring("BRACKET_CACHE_LIMIT"));
}

TEST_CASE("The manual's h5py example runs, and a notebook may hold results open during a run") {
    Study study(methods({"mvp"}));
    study.run("out");
    const auto manual = read_file(source_tree() / "docs/results.md");
    const auto start = manual.find("```python\n") + 10;
    auto example = manual.substr(start, manual.find("```", start) - start);
    CHECK(std::ranges::count(example, '\n') == 5);
    example = std::regex_replace(example, std::regex("results/runs/demo"), (study.folder / "out").string());
    // With the file still open, the notebook starts a run that replaces it, and then goes on reading the old one.
    write_file(study.folder / "notebook.py", example +
                                                 "import subprocess, sys\nsubprocess.run(sys.argv[1:], check=True, "
                                                 "stdout=subprocess.DEVNULL)\nprint(len(run['scene']))\n");
    auto words = bracket_command(study.command("out", {"data.limit=2"}));
    words.insert(words.begin(), {oracle_command("read_results").front(), study.folder / "notebook.py"});
    const auto printed = must_run(words).out;
    CHECK(printed.starts_with("mvp "));
    CHECK(printed.ends_with("\n12\n"));
    CHECK(read_results(study.folder / "out").runs.at(0).scene.size() == 4);
}

}  // namespace bracket::test
