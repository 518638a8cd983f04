#include "core/run/journal.hpp"
#include "core/store/hub.hpp"
#include "core/store/shelf.hpp"
#include "tests/support/mock_hub.hpp"

namespace bracket::test {
namespace {

fs::path fetch_weights() {
    return ModelFiles("maker/tiny", "main", "").get({"pytorch_model.bin", "model.safetensors"});
}

bool is_the_tiny_model(const fs::path& file) {
    return read_file(file) == read_file(reference("tiny-clip/model.safetensors"));
}

std::size_t weight_bytes() { return fs::file_size(reference("tiny-clip/model.safetensors")); }

std::vector<fs::path> pieces_below(const fs::path& folder) {
    std::vector<fs::path> pieces;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.path().extension() == ".piece") pieces.push_back(entry.path());
    }
    return pieces;
}

}  // namespace

TEST_CASE("A download lands in huggingface_hub's layout, and is not made twice") {
    MockHub hub("maker/tiny", reference("tiny-clip"));
    SECTION("from the hub") {}
    SECTION("from a plain mirror") { hub.plain_mirror = true; }
    SECTION("from a hub that is busy at first") { hub.busy = 1; }
    const auto file = fetch_weights();
    CHECK(is_the_tiny_model(file));
    CHECK(file == hub.cached_repository() / "snapshots" / MockHub::commit / "model.safetensors");
    CHECK(fs::read_symlink(file).parent_path() == "../../blobs");
    CHECK(read_file(hub.cached_repository() / "refs/main") == MockHub::commit);
    CHECK(fetch_weights() == file);
    CHECK(hub.weight_bytes_sent == weight_bytes());
}

TEST_CASE("huggingface_hub finds a download in the cache") {
    const auto python = oracle_command("views").front();
    const MockHub hub("maker/tiny", reference("tiny-clip"));
    const auto file = fetch_weights();
    const auto* script =
        "from huggingface_hub import hf_hub_download as get; print(get('maker/tiny', 'model.safetensors', "
        "local_files_only=True))";
    CHECK(must_run({python, "-c", script}).out == file.string() + '\n');
}

TEST_CASE("A broken download resumes where it stopped") {
    MockHub hub("maker/tiny", reference("tiny-clip"));
    hub.cut_weights_in_half = 1;
    CHECK(is_the_tiny_model(fetch_weights()));
    CHECK(hub.weight_bytes_sent == weight_bytes());
}

TEST_CASE("A download starts again if the server ignores the range, or sends wrong bytes") {
    MockHub hub("maker/tiny", reference("tiny-clip"));
    SECTION("range") {
        hub.cut_weights_in_half = 1;
        hub.ignore_ranges = true;
    }
    SECTION("bytes") { hub.corrupt_weights = 1; }
    CHECK(is_the_tiny_model(fetch_weights()));
    CHECK(hub.weight_bytes_sent > weight_bytes());
}

TEST_CASE("A download that never verifies leaves nothing in place") {
    MockHub hub("maker/tiny", reference("tiny-clip"));
    hub.corrupt_weights = 100;
    CHECK_THROWS_WITH(fetch_weights(), ContainsSubstring("checksum"));
    CHECK(
        !fs::exists(fs::symlink_status(hub.cached_repository() / "snapshots" / MockHub::commit / "model.safetensors")));
    CHECK(std::distance(fs::directory_iterator(hub.cached_repository() / "blobs"), {}) == 1);  // config.json
}

TEST_CASE("The token goes to the hub and not to its CDN") {
    MockHub hub("maker/tiny", reference("tiny-clip"));
    write_file(hub.home() / "token", "hf_secret\n");
    fetch_weights();
    CHECK(hub.requests_with_token > 0);
    CHECK(hub.tokens_sent_to_cdn == 0);
}

TEST_CASE("The cached model serves when the hub is down or offline mode is on") {
    MockHub hub("maker/tiny", reference("tiny-clip"));
    {
        const ScopedVariable offline("HF_HUB_OFFLINE", "yes");
        CHECK_THROWS_WITH(fetch_weights(), ContainsSubstring("HF_HUB_OFFLINE"));
        CHECK(hub.requests == 0);
    }
    const ScopedVariable elsewhere("HF_HUB_CACHE", hub.home() / "elsewhere");
    const auto file = fetch_weights();
    CHECK(file.string().starts_with((hub.home() / "elsewhere").string()));
    hub.refuse_with = 503;
    CHECK(fetch_weights() == file);
    const ScopedVariable offline("TRANSFORMERS_OFFLINE", "1");
    hub.requests = 0;
    CHECK(fetch_weights() == file);
    CHECK(hub.requests == 0);
}

TEST_CASE("A misspelt model or a missing folder is named") {
    const MockHub hub("maker/tiny", reference("tiny-clip"));
    CHECK_THROWS_WITH(ModelFiles("maker/tinny", "main", ""),
                      ContainsSubstring("'maker/tinny'") && ContainsSubstring("spelling"));
    CHECK_THROWS_WITH(ModelFiles("../nowhere", "main", ""), ContainsSubstring("../nowhere is not a folder"));
}

TEST_CASE("A damaged piece of the cache is made again") {
    const TemporaryFolder cache;
    const ScopedVariable variable("BRACKET_CACHE", cache.path());
    int made = 0;
    const auto value = [&] { return cached("test", hash_of(1), [&] { return std::to_string(++made); }); };
    CHECK(value() == "1");
    CHECK(value() == "1");
    const auto piece = pieces_below(cache.path()).at(0);
    auto bytes = read_file(piece);
    bytes.back() = '7';
    write_file(piece, bytes);
    CHECK(value() == "2");
}

TEST_CASE("Hashed parts cannot run into each other") {
    CHECK(hash_of("ab", "c") != hash_of("a", "bc"));
    CHECK(hash_of(std::vector{1, 2}, std::vector<int>{}) != hash_of(std::vector{1}, std::vector{2}));
    CHECK(hash_bytes("").hex() == "99aa06d3014798d86001c324468d497f");  // XXH3's published value.
}

TEST_CASE("A journal resumes from the state that matches its outcomes") {
    const TemporaryFolder folder;
    const Journal journal(folder.path());
    journal.append(0, {{.predicted = 1}, {.predicted = 2, .capture_s = std::nan("")}}, "after two");
    CHECK(journal.resume(5).position == 2);
    CHECK(journal.resume(5).state == "after two");
    CHECK(std::isnan(journal.outcomes().at(1).capture_s));

    SECTION("outcomes that were saved without their state are done again") {
        journal.append(2, {{.predicted = 3}}, "");
        CHECK(journal.resume(5).position == 2);
    }
    SECTION("a lost state restarts the stream") {
        fs::remove_all(folder / "state");
        CHECK(journal.resume(5).position == 0);
    }
    SECTION("so does a state that is beyond a gap") {
        journal.append(3, {{.predicted = 4}}, "after four");
        CHECK(journal.resume(5).position == 0);
    }
    SECTION("a sealed stream is one piece") {
        journal.append(2, {{.predicted = 3}}, "after three");
        journal.seal();
        CHECK(pieces_below(folder.path()).size() == 1);
        CHECK(journal.resume(3).position == 3);
    }
}

}  // namespace bracket::test
