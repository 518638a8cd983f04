#include "sensors/base/random.hpp"
#include "tests/support/tensors.hpp"

namespace bracket::test {

TEST_CASE("torch.save files are read with their strides and types, and nothing in them runs") {
    const auto folder = oracle("pickles");
    const auto found = load(folder / "checkpoint.pt");
    const auto expected = load(folder / "same.safetensors");
    REQUIRE(found.size() == 8);
    for (const auto& [name, tensor] : expected) {
        CAPTURE(name);
        CHECK(found.at(name).scalar_type() == tensor.scalar_type());
        CHECK(found.at(name).equal(tensor));
        CHECK(index_tensor_file(folder / "checkpoint.pt").at(name).read().equal(tensor));
    }
    CHECK(!fs::exists(folder / "executed"));
    CHECK_THROWS_WITH(load(folder / "legacy.pt"), ContainsSubstring("before 1.6"));
    CHECK_THROWS_WITH(load(folder / "protocol4.pt"), ContainsSubstring("protocol"));
    CHECK_THROWS_WITH(load(folder / "loop.pt"), ContainsSubstring("too deep"));
}

TEST_CASE("A truncated tensor file is refused by name") {
    const TemporaryFolder folder;
    Random random(0);
    for (const auto* name : {"maple/model.pth.tar-2", "clip.safetensors"}) {
        const auto bytes = read_file(reference(name));
        for (int trial = 0; trial < 40; ++trial) {
            write_file(folder / "cut",
                       bytes.substr(0, trial < 10 ? trial : random.below(static_cast<int>(bytes.size()))));
            CHECK_THROWS_WITH(load(folder / "cut"), ContainsSubstring((folder / "cut").string()));
        }
    }
}

TEST_CASE("A torch.save file with a changed byte is refused, or else reads the same") {
    const TemporaryFolder folder;
    const auto bytes = read_file(reference("maple/model.pth.tar-2"));
    const auto expected = load(reference("maple/model.pth.tar-2"));
    Random random(1);
    int refused = 0;
    for (int trial = 0; trial < 200; ++trial) {
        auto damaged = bytes;
        ++damaged[random.below(static_cast<int>(bytes.size()))];
        write_file(folder / "damaged", damaged);
        try {
            const auto found = load(folder / "damaged");
            for (const auto& [name, tensor] : expected) REQUIRE(found.at(name).equal(tensor));
        } catch (const InputError&) {
            ++refused;
        }
    }
    CHECK(refused > 180);  // The rest of the file is padding and the zip's own notes.
}

}  // namespace bracket::test
