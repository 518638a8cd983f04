#include "sensors/io/setting.hpp"
#include "tests/support/tensors.hpp"

namespace bracket::test {

TEST_CASE("Photographs decode as in Pillow, in every orientation and colour mode") {
    const auto folder = oracle("views");
    const auto expected = load(folder / "views.safetensors");
    const auto files = cases_of(expected, ".decoded");
    REQUIRE(files.size() == 12);
    for (const auto& file : files) {
        CAPTURE(file);
        CHECK(distance(to_tensor(read_image(folder / file)), expected.at(file + ".decoded")) <=
              (file == "cmyk.jpg" ? 2 : 1));
    }
}

TEST_CASE("A photograph that is cut short is refused by name, not filled with grey") {
    const TemporaryFolder folder;
    for (const auto* name : {"cut.jpg", "cut.png"}) {
        write_image(folder / name, read_image(reference("shapes/red_star/0.png")));
        const auto bytes = read_file(folder / name);
        for (const double share : {0.0, 0.1, 0.5, 0.9}) {
            write_file(folder / name,
                       bytes.substr(0, static_cast<std::size_t>(share * static_cast<double>(bytes.size()))));
            CHECK_THROWS_WITH(read_image(folder / name), ContainsSubstring(name));
        }
    }
}

TEST_CASE("A write that fails leaves the old file and no other") {
    const TemporaryFolder folder;
    write_file(folder / "kept", "old");
    CHECK_THROWS(replace_file(folder / "kept", [](const fs::path& temporary) {
        write_file(temporary, "half");
        throw std::runtime_error("disk full");
    }));
    CHECK(read_file(folder / "kept") == "old");
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("Settings read the same with a byte-order mark and Windows line ends, and write back with their defaults") {
    const TemporaryFolder folder;
    write_file(folder / "a.toml", "\xEF\xBB\xBF[table]\r\ncount = 3.0\r\nname = \"caf\xC3\xA9 \\\"x\\\"\"\r\n");
    auto settings = Setting::load(folder / "a.toml");
    CHECK(settings.at("table").at("count").integer() == 3);
    CHECK(settings.at("table").get("share", 0.1).number() == 0.1);
    write_file(folder / "b.toml", settings.to_toml());
    auto again = Setting::load(folder / "b.toml");
    CHECK(again.at("table").at("share").number() == 0.1);
    CHECK(again.at("table").at("name").text() == "caf\xC3\xA9 \"x\"");
}

TEST_CASE("Letters beyond ASCII survive in keys, and in values that the shell has unquoted") {
    for (const std::string word : {"caf\u00E9", "\u0441\u0432\u0435\u0442", "\u3042\u304B\u308A"}) {
        auto settings = Setting::parse("'" + word + "' = 1", "test");
        settings.assign("path=1" + word, "--set");
        CHECK(settings.at(word).integer() == 1);
        CHECK(settings.at("path").text() == "1" + word);
    }
}

TEST_CASE("Settings that are too large or too deep are refused") {
    const TemporaryFolder folder;
    write_file(folder / "large.toml", std::string(200'000, '\n'));
    CHECK_THROWS_WITH(Setting::load(folder / "large.toml"), ContainsSubstring("limit"));
    std::string dotted = "a";
    while (dotted.size() < 130'000) dotted += ".a";
    for (const auto& text : {dotted + " = 1", "[" + dotted + "]", "a = " + std::string(100'000, '[')}) {
        write_file(folder / "deep.toml", text);
        CHECK_THROWS_AS(Setting::load(folder / "deep.toml"), InputError);
    }
}

}  // namespace bracket::test
