// Each parser that the project wrote is fed mutations of sound input. It must refuse with the error that it documents,
// or return something that keeps its promises. tests/sanitize runs these for longer, where a stray read is an error
// too.

#include <ATen/ops/arange.h>
#include <ATen/ops/zeros.h>

#include <set>

#include "core/data/classes.hpp"
#include "core/data/manifest.hpp"
#include "core/data/text.hpp"
#include "core/model/architecture.hpp"
#include "core/model/pickle.hpp"
#include "core/model/tokenizer.hpp"
#include "core/plan/sweep.hpp"
#include "core/report/text.hpp"
#include "core/results/published.hpp"
#include "core/store/environment.hpp"
#include "core/store/progress.hpp"
#include "sensors/base/random.hpp"
#include "tests/support/tensors.hpp"

namespace bracket::test {
namespace {

using Texts = std::vector<std::string>;

void mutate(std::string& text, const Texts& corpus, Random& random) {
    // Words that sit on some parser's edge.
    static const Texts words{"0",    "-1",     "1e308",  "1e-320",  "nan",  "inf",  "2147483648", "9223372036854775807",
                             "\"",   "'",      ",",      ";",       "\n",   "\r",   " ",          "\t",
                             "[",    "]",      "[]",     "{}",      "=",    ".",    "/",          "\\",
                             "\xFF", "\u00A0", "\uFEFF", "e\u0301", "true", "\"\"", {'\0'},       "\xFF\xFF\xFF\x7F"};
    const auto below = [&](std::size_t count) {
        return static_cast<std::size_t>(random.below(static_cast<int>(count)));
    };
    const auto at = below(text.size() + 1);
    const auto length = below(random.coin() ? 4 : 40);
    const auto& other = corpus[below(corpus.size())];
    const auto number_at = std::min(text.find_first_of("0123456789", at), text.size());
    switch (random.below(6)) {
        case 0: text.replace(at, 1, 1, static_cast<char>(random.below(256))); break;
        case 1: text.erase(at, length); break;
        case 2: text.insert(at, words[below(words.size())]); break;
        case 3: text.insert(at, other.substr(below(other.size() + 1), length)); break;
        case 4: text.replace(at, 1, 1, static_cast<char>(text[at] + (random.coin() ? 1 : -1))); break;
        default: text.replace(number_at, text.find_first_not_of("0123456789.", number_at) - number_at, words[below(8)]);
    }
}

/// An input that ends in a new way has reached new code, so it is kept and mutated further.
template <typename Refusal = InputError>
void fuzz(Texts corpus, int rounds, const std::function<void(const std::string&)>& parse) {
    const Quiet quiet;
    for (const auto& sound : corpus) REQUIRE_NOTHROW(parse(sound));
    const auto sound_count = static_cast<int>(corpus.size());
    rounds *= std::stoi(environment("BRACKET_FUZZ_FACTOR").value_or("1"));
    Random random(rounds);
    std::set<std::string> endings;
    int refused = 0;
    for (int round = 0; round < rounds; ++round) {
        auto input = corpus[random.below(random.coin() ? sound_count : static_cast<int>(corpus.size()))];
        for (int changes = 1 + random.below(3); changes > 0; --changes) mutate(input, corpus, random);
        INFO("round " << round << ": " << printable(input.substr(0, 2000)));
        std::string ending;
        try {
            parse(input);
        } catch (const Refusal& refusal) {
            ending = refusal.what();
            ++refused;
        }
        std::erase_if(ending, [](unsigned char letter) { return std::islower(letter) == 0; });
        if (endings.insert(ending.substr(ending.size() - std::min<std::size_t>(ending.size(), 12))).second)
            corpus.push_back(input);
    }
    CHECK(refused < rounds);  // Or the mutations are too coarse to get far.
}

void fuzz_file(Texts corpus, int rounds, const std::function<void(const fs::path&)>& read) {
    const TemporaryFolder folder;
    fuzz(std::move(corpus), rounds, [&](const std::string& input) {
        write_file(folder / "input", input);
        read(folder / "input");
    });
}

/// Reads every element, so that a view beyond its storage cannot go unseen.
void touch(const Tensors& tensors) {
    for (const auto& [name, tensor] : tensors) REQUIRE(to_bytes(tensor).size() == tensor.nbytes());
}

}  // namespace

TEST_CASE("Fuzz: an exposure is positive and finite, or refused") {
    for (const auto& [parse, corpus] : {std::pair{&parse_iso, Texts{"400", "ISO 16000"}},
                                        {&parse_shutter_s, {"1/60", "16.7ms", "2500us", "0\"4", "2 s"}},
                                        {&parse_f_number, {"f/5.6", "F16"}}}) {
        fuzz(corpus, 3000, [&](const std::string& text) {
            const double value = parse(text);
            REQUIRE((std::isfinite(value) && value > 0));
        });
    }
}

TEST_CASE("Fuzz: CSV reads the same once it has been quoted") {
    fuzz({"a,\"b \"\"c\"\",\nd\",0\"4\r\n,e\r"}, 3000, [](const std::string& text) {
        const auto rows = parse_csv(text, ',');
        std::string quoted;
        for (const auto& row : rows) {
            for (const auto& field : row.fields) {
                quoted += '"';
                for (const char letter : field) quoted.append(letter == '"' ? 2 : 1, letter);
                quoted += &field == &row.fields.back() ? "\"\n" : "\",";
            }
        }
        REQUIRE(std::ranges::equal(parse_csv(quoted, ','), rows, {}, &CsvRow::fields, &CsvRow::fields));
    });
}

TEST_CASE("Fuzz: manifests and lists of classes") {
    fuzz_file(
        {"file,class,scene,light,shutter,iso,aperture,auto\na.jpg,cat,a,day,1/60,400,f/5.6,no\nb.jpg,cat,a,,,,,yes\n",
         "File name;Label;Exposure time;Gain (dB)\r\n\"b;c.png\";dog;0,25;6 dB\r\n"},
        1500, [](const fs::path& file) {
            for (const auto& row : read_manifest(file)) {
                REQUIRE(!row.file.empty());
                for (const double value : {row.exposure.iso, row.exposure.shutter_s, row.exposure.f_number})
                    REQUIRE((std::isnan(value) || (std::isfinite(value) && value > 0)));
            }
        });
    fuzz_file({"n01443537\nn01629819 salamander\n", "tabby cat\r\nteapot\r\n"}, 500, [](const fs::path& file) {
        for (const auto& [id, name] : read_classes(file)) REQUIRE(!id.empty());
    });
}

TEST_CASE("Fuzz: pickles and safetensors") {
    const auto archive = read_file(reference("maple/model.pth.tar-2"));
    const auto storage = [](const std::string&, at::ScalarType type, std::int64_t) {
        return at::zeros({100'000}, type);
    };
    fuzz<std::exception>({archive.substr(archive.find("\x80\x02"), 8000)}, 500,
                         [&](const std::string& pickle) { touch(unpickle_tensors(pickle, storage)); });

    const auto values = at::arange(6).view({2, 3});
    fuzz<std::exception>(
        {to_safetensors({.tensors = {{"a", values}, {"b", values.to(at::kHalf)}}, .metadata = {{"c", "d"}}})}, 5000,
        [](const std::string& bytes) { touch(parse_safetensors(bytes).tensors); });
}

TEST_CASE("Fuzz: the tokenizer gives ids of its vocabulary, whatever the merges and the text") {
    constexpr int vocabulary_size = 554;
    const auto check_ids = [&](const Tokenizer& tokenizer, const std::string& text) {
        const auto [lowest_id, highest_id] = std::ranges::minmax(tokenizer.encode(text));
        REQUIRE((lowest_id >= 0 && highest_id < vocabulary_size));
    };
    const auto merges = reference("tiny-clip/merges.txt");
    fuzz_file({read_file(merges)}, 500,
              [&](const fs::path& file) { check_ids(Tokenizer(file, vocabulary_size), "a photo of a blue circle."); });
    const Tokenizer tokenizer(merges, vocabulary_size);
    fuzz({"A photo of 12 o'clock's caf\u00E9, <|endoftext|> &amp; \U0001F600."}, 2000,
         [&](const std::string& text) { check_ids(tokenizer, text); });
}

TEST_CASE("Fuzz: what --set writes can be read back") {
    fuzz({"method.lens+zero.zero.keep=0.1", "data.lights=['l1', 'l5']", "sweep.\"views.count\"=[1,2]",
          "data.path=my photos"},
         3000, [](const std::string& assignment) {
             auto settings = Setting::parse("[[method]]\nuse = 'lens+zero'\n[data]\nlimit = 3", "scenario");
             settings.assign(assignment, "--set");
             // TOML cannot hold bytes that are not UTF-8, and toml++ leaves a key with an apostrophe unquoted.
             if (printable(assignment) != assignment || assignment.find('\'') < assignment.find('=')) return;
             const auto written = settings.to_toml();
             std::string again;
             REQUIRE_NOTHROW(again = Setting::parse(written, "written").to_toml());
             REQUIRE(again == written);
         });
}

TEST_CASE("Fuzz: scenarios, published tables and models' settings") {
    const std::string sweep = R"(
        data = {generate = 4, camera = "sony-imx264", rig = "free", limit = 2}
        exposures = {iso = [400, 800], shutter = ["1/60", 0.25], aperture = ["f/4"]}
        camera.isp.jpeg_quality = 90
        rig.subject.distance_m = 2
        method = [{use = "mvp", budget = 2, mvp.layers = [1, 2]}, {use = "fixed+zero", views.count = 4}]
        sweep = {seed = [0, 1], "method.mvp.budget" = [1, 2]})";
    fuzz_file({sweep}, 300, [](const fs::path& file) {
        const Sweep read({.file = file});
        REQUIRE(!read.scenarios.empty());
    });
    fuzz_file({read_file(shipped("published/mvp.toml"))}, 300, [](const fs::path& file) {
        for (const auto& figure : Published(file).figures) REQUIRE((figure.accuracy >= 0 && figure.accuracy <= 100));
    });
    const auto config = reference("tiny-clip/config.json");
    fuzz_file({read_file(config)}, 500, [](const fs::path& file) {
        const auto model = Architecture::read(file);
        REQUIRE(model.patch_px > 0);
    });
    fuzz_file({read_file(reference("tiny-clip/preprocessor_config.json"))}, 500, [&](const fs::path& file) {
        auto model = Architecture::read(config);
        model.read_preprocessing(file);
        REQUIRE(model.vision_tokens() > 1);
    });
}

}  // namespace bracket::test
