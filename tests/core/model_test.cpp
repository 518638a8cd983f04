#include <boost/algorithm/string/replace.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <nlohmann/json.hpp>

#include "core/data/classes.hpp"
#include "core/data/photos.hpp"
#include "core/encode/encoder.hpp"
#include "core/encode/view_cutter.hpp"
#include "core/model/task.hpp"
#include "core/model/templates.hpp"
#include "core/store/environment.hpp"
#include "core/store/hub.hpp"
#include "tests/support/mock_hub.hpp"
#include "tests/support/tensors.hpp"

namespace bracket::test {
namespace {

constexpr const char* real_vit = "google/vit-base-patch16-224";

Tensor features_of(const Model& model, const Tensor& views) {
    return run_vision_tower(model.fast_vision(), model.architecture(), views, {}).features;
}

Tensor plain_views(const Model& model, const std::vector<Photo>& photos) {
    std::vector<Tensor> views(photos.size());
    std::ranges::transform(photos, views.begin(), [&](const Photo& photo) {
        return cut_view(read_image(photo.file), 0, {}, Random(0), model.architecture().preprocessing);
    });
    return at::stack(views);
}

std::vector<std::int64_t> first_rows(std::int64_t count) {
    std::vector<std::int64_t> rows(count);
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

std::vector<std::string> names_of(const Classes& classes, std::size_t step = 1) {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < classes.size(); index += step) names.push_back(classes[index].name);
    return names;
}

std::vector<std::string> shape_names() {
    std::vector<std::string> names;
    for (const std::string colour : {"blue ", "green ", "red "}) {
        for (const auto* shape : {"circle", "square", "star", "triangle"}) names.push_back(colour + shape);
    }
    return names;
}

std::vector<Photo> demo_photos() {
    if (!fs::exists(source_tree() / "scenarios/demo-photos"))
        SKIP("./bracket setup has not fetched the demo's photographs");
    return list_photos(source_tree() / "scenarios/demo-photos");
}

fs::path folder_or_skip(const std::string& model) {
    try {
        const ModelFiles files(model, "main", "");
        if (!model.starts_with("timm/")) std::ignore = files.get({"preprocessor_config.json"});
        return files.get({"model.safetensors", "pytorch_model.bin"}).parent_path();
    } catch (const std::runtime_error& error) {
        SKIP(error.what());
    }
    return {};
}

void check_batches(const fs::path& folder) {
    for (const auto* precision : {"auto", "fp32", "int8"}) {
        const Model model({.name = folder}, Backend::choose("cpu", precision));
        const int side = model.architecture().preprocessing.side_px;
        const auto views = at::arange(4 * 3 * side * side).sin().view({4, 3, side, side});
        const auto together = features_of(model, views);
        for (int size = 1; size < 4; ++size) {
            CAPTURE(precision, size);
            CHECK(features_of(model, views.slice(0, 4 - size)).equal(together.slice(0, 4 - size)));
        }
    }
}

fs::path replica() { return oracle("clip_replica", {fs::canonical(shipped("imagenet-classes.tsv"))}); }

}  // namespace

TEST_CASE("A ViT's logits and moments match Transformers") {
    const auto folder = oracle("tiny_vit");
    const auto expected = load(folder / "expected.safetensors");
    const auto& views = expected.at("views");
    const Model model({.name = folder / "model"}, {});
    const Task task(model, first_rows(12));
    CHECK(relative_distance(task.head().logits(features_of(model, views)), expected.at("logits")) < 1e-5);
    CHECK(relative_distance(task.head().logits(model.forward(views, {}, {}).features), expected.at("logits")) < 1e-5);
    CHECK(relative_distance(Task(model, std::vector<std::int64_t>{7, 2}).head().logits(features_of(model, views)),
                            expected.at("logits").index_select(1, at::tensor({7, 2}))) < 1e-5);

    Encoder encoder(model);
    for (const auto& [name, pooling] : {std::pair{"pooled", Pooling::pooled}, {"per-token", Pooling::per_token}}) {
        for (const auto& layers : {std::vector{0}, {2, 1}, {0, 4}}) {
            std::vector<Encoder::Cut> cuts;
            for (const auto& view : views.unbind()) cuts.emplace_back([view] { return view; });
            MomentSum sum;
            for (auto& answer : encoder.submit(Probe::moments({layers, pooling}), cuts)) sum.add(answer.get());
            const auto theirs = [&](const char* part) {
                return expected.at(name + std::string(part)).index_select(0, at::tensor(layers));
            };
            CHECK(relative_distance(sum.total().mean, theirs(".mean")) < 1e-5);
            CHECK(relative_distance(sum.total().variance, theirs(".variance")) < 1e-5);
        }
    }
}

TEST_CASE("CUDA's tensor code, run on the CPU in fp16, stays near fp32") {
    const Model model({.name = reference("tiny-clip")}, {.products = at::kHalf});
    const auto found = features_of(model, plain_views(model, list_photos(reference("shapes"))));
    CHECK(found.scalar_type() == at::kFloat);
    CHECK(distance(found, load(reference("clip.safetensors")).at("features")) < 3e-3);
}

TEST_CASE("int8 stays near fp32", "[any-cpu]") {
    const Model model({.name = reference("tiny-clip")}, Backend::choose("cpu", "int8"));
    const auto found = features_of(model, plain_views(model, list_photos(reference("shapes"))));
    CHECK((found * load(reference("clip.safetensors")).at("features")).sum(1).min().item<double>() > 0.999);
    CHECK(model.encoding_key() !=
          Model({.name = reference("tiny-clip")}, Backend::choose("cpu", "auto")).encoding_key());
}

TEST_CASE("CUDA's encoder, run on the CPU, gives each view its own answer in any company") {
    const Model plain({.name = reference("tiny-clip")}, {});
    const Model padded({.name = reference("tiny-clip")}, {.padded_batch = 8});
    CHECK(padded.encoding_key() != plain.encoding_key());
    std::vector<Encoder::Cut> cuts;
    for (const auto* photo : {"shapes/red_star/0.png", "shapes/blue_circle/0.png"}) {
        const auto frame = read_image(reference(photo));
        for (int number = 0; number < 11; ++number) {
            cuts.emplace_back(frame, number, ViewStyle{.augment = number % 4 == 3 ? Augment::augmix : Augment::none},
                              Random(0), plain.architecture().preprocessing);
        }
    }
    Encoder on_cpu(plain);
    Encoder on_card(padded);
    const std::array probes{Probe::features(), Probe::moments({.layers = {1}})};
    std::array together{on_card.submit(probes[0], cuts), on_card.submit(probes[1], cuts)};
    for (std::size_t probe = 0; probe < probes.size(); ++probe) {
        for (std::size_t view = 0; view < cuts.size(); ++view) {
            const auto alone = [&](Encoder& encoder) {
                return encoder.submit(probes.at(probe), {cuts[view]}).front().get();
            };
            const auto found = together.at(probe)[view].get();
            CHECK(found.equal(alone(on_card)));
            CHECK(relative_distance(found, alone(on_cpu)) < 1e-3);
        }
    }
    CHECK(on_card.views_encoded() == 2 * std::ssize(cuts));  // Padding does not count.
}

TEST_CASE("The real ViT matches Transformers on real photographs") {
    const auto folder = folder_or_skip(real_vit);
    const auto photos = demo_photos();
    std::vector<std::string> arguments{folder};
    for (const auto& photo : photos) arguments.push_back(photo.file);
    const auto expected = load(oracle("real_vit", arguments) / "expected.safetensors").at("logits");
    const auto logits_in = [&](const char* precision) {
        const Model model({.name = folder}, Backend::choose("cpu", precision));
        return Task(model, first_rows(1000)).head().logits(features_of(model, plain_views(model, photos)));
    };
    CHECK(relative_distance(logits_in("fp32"), expected) < 1e-4);
    const auto fast = logits_in("auto");
    CHECK(relative_distance(fast, expected) < 2e-2);
    CHECK(fast.argmax(1).equal(expected.argmax(1)));
    const auto in_int8 = logits_in("int8");
    CHECK(((in_int8 - expected).norm() / expected.norm()).item<double>() < 0.03);
    CHECK(in_int8.argmax(1).eq(expected.argmax(1)).sum().item<int>() >= 19);
}

TEST_CASE("ResNets match timm, on real photographs and through its own preprocessing") {
    const std::string name = GENERATE("timm/resnet50.tv_in1k", "timm/resnet18.a1_in1k");
    const auto photos = demo_photos();
    std::vector<std::string> arguments{folder_or_skip(name)};
    for (const auto& photo : photos) arguments.push_back(photo.file);
    const auto expected = load(oracle("resnet", arguments) / "expected.safetensors");
    const Model model({.name = arguments.front()}, {});
    const auto views = plain_views(model, photos);
    const Task task(model, head_rows(imagenet_classes(), model.architecture().labels));
    CHECK(relative_distance(task.head().logits(features_of(model, views)), expected.at("logits")) < 1e-4);
    CHECK(relative_distance(task.head().logits(model.forward(views, {}, {}).features), expected.at("logits")) < 1e-4);
    const Model fast({.name = arguments.front()}, Backend::choose("cpu", "auto"));
    CHECK(relative_distance(task.head().logits(features_of(fast, views)), expected.at("logits")) < 3e-2);
    CHECK_THROWS_WITH(Model({.name = arguments.front()}, Backend::choose("cpu", "int8")),
                      ContainsSubstring("is a ResNet"));

    Encoder encoder(model);
    const auto moments = encoder.submit(Probe::moments({.layers = {1, 3}}), {[&] { return views[0]; }}).front().get();
    CHECK(relative_distance(moments, expected.at("moments")) < 1e-4);
}

TEST_CASE("A view's bits do not depend on its batch", "[any-cpu]") { check_batches(reference("tiny-clip")); }

TEST_CASE("A full-size view's bits do not depend on its batch") { check_batches(folder_or_skip(real_vit)); }

TEST_CASE("The tiny CLIP matches its authors' code", "[any-cpu]") {
    const auto expected = load(reference("clip.safetensors"));
    const Model model({.name = reference("tiny-clip")}, {});
    const auto photos = list_photos(reference("shapes"));
    CHECK(distance(to_tensor(crop_of_view(read_image(photos.front().file), 0, {}, Random(0),
                                          model.architecture().preprocessing)
                                 .pixels()),
                   expected.at("first_view")) == 0);

    const auto names = shape_names();
    for (std::int64_t index = 0; index < std::ssize(names); ++index) {
        auto ids = model.tokenizer().encode("a photo of a " + names[index] + ".");
        ids.resize(77);
        CHECK(distance(at::tensor(ids), expected.at("token_ids")[index]) == 0);
    }
    const auto features = features_of(model, plain_views(model, photos));
    const Task task(model, names, {default_template()});
    CHECK(distance(features, expected.at("features")) < 5e-6);
    CHECK(distance(task.head().class_features, expected.at("text")) < 5e-6);
    CHECK(distance(task.class_features({task.context()}), expected.at("text")) < 5e-6);
    CHECK(distance(Task(model, names, expand_templates("clip-7")).head().class_features, expected.at("text_ensemble")) <
          5e-6);
    CHECK(distance(task.head().logits(features), expected.at("logits")) < 2e-4);
}

TEST_CASE("A sentence has the same feature alone and packed with others") {
    const Model model({.name = reference("tiny-clip")}, {});
    Random random(0);
    std::vector<std::vector<int>> sentences(200, {552});
    for (auto& sentence : sentences) {
        for (int words = random.below(random.coin() ? 6 : 76); words > 0; --words) sentence.push_back(random.below(3));
        sentence.push_back(553);
    }
    const auto& layers = model.text_layers(false);
    const auto packed = Sentences(sentences).features(layers, model.text_tower(), {});
    for (int index = 0; index < 200; ++index) {
        REQUIRE(distance(packed[index], Sentences({sentences[index]}).features(layers, model.text_tower(), {})) < 5e-6);
    }
}

TEST_CASE("The gradient of a prompt over many classes equals a finite difference") {
    const Model model({.name = reference("tiny-clip")}, {});
    const Task task(model, names_of(imagenet_classes(), 10), {default_template()});  // Enough for several pieces.
    const auto weights = at::arange(100 * 64).sin().view({100, 64});
    const auto loss = [&](const Tensor& prompt) {
        return (task.class_features({prompt}) * weights).to(at::kDouble).sum();
    };
    const auto prompt = task.context().requires_grad_();
    loss(prompt).backward();
    const auto step = 2e-3 * prompt.grad() / prompt.grad().norm();
    CHECK_THAT(((loss(prompt + step) - loss(prompt - step)) / 4e-3).item<double>(),
               WithinRel(prompt.grad().norm().item<double>(), 0.01));
}

TEST_CASE("The tokenizer matches CLIP's on awkward strings and on every ImageNet class") {
    const auto folder = replica();
    const Tokenizer real(folder / "plain/merges.txt", 49408);
    const Tokenizer tiny(reference("tiny-clip/merges.txt"), 554);
    for (const auto& entry : nlohmann::json::parse(read_file(reference("token-ids.json")))) {
        const std::string text = entry.at("text");
        if (entry.at("needs_ftfy")) continue;
        CAPTURE(text);
        CHECK(real.encode(text) == entry.at("ids").get<std::vector<int>>());
        CHECK(tiny.encode(text) == entry.at("tiny_ids").get<std::vector<int>>());
    }
    CHECK(real.encode("Geoffroy’s cafe\u0301") == real.encode("Geoffroy's café"));

    std::vector<std::vector<int>> sentences;
    for (const auto& name : names_of(imagenet_classes()))
        sentences.push_back(real.encode("a photo of a " + name + "."));
    CHECK(sentences == nlohmann::json::parse(read_file(folder / "token-ids.json")).get<decltype(sentences)>());
    CHECK(Sentences(sentences).rows() < 77'000 / 16);
}

TEST_CASE("A full-size replica of the default CLIP downloads, and matches Transformers") {
    const auto folder = replica();
    const auto expected = load(folder / "expected.safetensors");
    const MockHub hub("openai/clip-vit-base-patch16", folder / GENERATE("plain", "strided"));
    const Model model({}, {});
    const Task task(model, names_of(imagenet_classes(), 25), {default_template()});
    const auto features = features_of(model, expected.at("views"));
    CHECK(relative_distance(features, expected.at("image")) < 1e-4);
    CHECK(relative_distance(task.head().class_features, expected.at("text")) < 1e-4);
    CHECK(relative_distance(task.head().logits(features), expected.at("logits")) < 1e-4);
}

TEST_CASE("The real CLIP classifies the demo's photographs") {
    // It is 600 MB, so the test downloads it only on request. Otherwise it uses the copy that a run has left.
    std::optional<ScopedVariable> offline;
    if (!environment("BRACKET_TEST_DOWNLOAD_CLIP")) offline.emplace("HF_HUB_OFFLINE", "1");
    folder_or_skip(ModelSettings{}.name);
    const Model model({}, Backend::choose("auto", "auto"));
    const auto classes = imagenet_classes();
    const auto photos = demo_photos();
    const Task task(model, names_of(classes), {default_template()});
    const auto predicted = task.head().logits(features_of(model, plain_views(model, photos)).cpu()).argmax(1);
    int right = 0;
    for (int index = 0; index < std::ssize(photos); ++index)
        right += photos[index].id.starts_with(classes[predicted[index].item<int>()].id) ? 1 : 0;
    CHECK_THAT(task.head().scale, WithinRel(100, 0.01));
    CHECK(right >= 8);  // At the published 66.7%, fewer than 8 of 20 has a chance of 0.4%.
}

TEST_CASE("Weights are read on first use, and refused if their file has changed by then") {
    const TemporaryFolder folder;
    fs::copy(reference("tiny-clip"), folder.path());
    const Model model({.name = folder.path()}, {});
    const auto file = folder / "model.safetensors";
    fs::last_write_time(file, fs::last_write_time(file) + std::chrono::seconds(1));
    CHECK_THROWS_WITH(model.fast_vision(), ContainsSubstring("model.safetensors: it changed during the run"));
}

TEST_CASE("A model whose files disagree is refused, with the file's name") {
    const TemporaryFolder folder;
    fs::copy(reference("tiny-clip"), folder.path());
    const auto refusal = [&](const char* file, const char* from, const char* to) {
        const auto original = read_file(folder / file);
        write_file(folder / file, boost::replace_all_copy(original, from, to));
        std::string message;
        try {
            const Model model({.name = folder.path()}, {});
        } catch (const InputError& error) {
            message = error.what();
        }
        write_file(folder / file, original);
        return message;
    };
    CHECK_THAT(refusal("config.json", "\"clip\"", "\"bert\""), ContainsSubstring("config.json: model_type is bert"));
    CHECK_THAT(refusal("config.json", "quick_gelu", "relu"), ContainsSubstring("hidden_act"));
    CHECK_THAT(refusal("config.json", "384", "385"),
               ContainsSubstring("model.safetensors") && ContainsSubstring("shape"));
    CHECK_THAT(refusal("config.json", "layers\": 4", "layers\": 3"), ContainsSubstring("more than the 3 blocks"));
    CHECK_THAT(refusal("preprocessor_config.json", "64", "32"), ContainsSubstring("preprocessor_config.json"));
    CHECK_THAT(refusal("merges.txt", "\nph o\n", "\n"), ContainsSubstring("merges.txt"));
}

}  // namespace bracket::test
