// The readers of real captures and plain photographs.

#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include <format>

#include "core/data/data_settings.hpp"
#include "core/data/text.hpp"
#include "core/store/progress.hpp"
#include "sensors/io/jpeg.hpp"
#include "sensors/io/setting.hpp"
#include "tests/support/study.hpp"

namespace bracket::test {
namespace {

std::pair<Dataset, Labels> open(const std::string& kind, const fs::path& path, const std::string& more = "") {
    const Quiet quiet;
    auto settings =
        Setting::parse(std::format("[data]\nkind = '{}'\npath = '{}'\n{}", kind, path.string(), more), "test");
    return DataSettings(settings).open();
}

int grey_level(const Dataset& dataset, std::size_t scene, const std::string& light, const Shot& shot) {
    return dataset.camera(dataset.scenes.at(scene), light)->capture(shot)(0, 0)[1];
}

void put_grey(const fs::path& file, int level) {
    write_file(file, encode_jpeg(Image(8, 8, cv::Vec3b::all(static_cast<std::uint8_t>(level))), 100));
}

/// The grey level of a capture is its setting's number, plus 100 if it is an auto shot. Its reference's is 200.
void put_split(const fs::path& split, const std::vector<std::string>& lights, int settings,
               const std::vector<std::string>& scenes) {
    const auto put_folder = [&](const fs::path& folder, int level) {
        put_grey(folder / scenes.front(), level);
        for (auto scene = scenes.begin() + 1; scene != scenes.end(); ++scene) {
            fs::create_directories((folder / *scene).parent_path());
            fs::create_hard_link(folder / scenes.front(), folder / *scene);
        }
    };
    put_folder(split / (settings == 64 ? "sampled_tin_no_resize" : "sampled_tin_no_resize2"), 200);
    for (const auto& light : lights) {
        for (int number = 1; number <= settings; ++number)
            put_folder(split / "param_control" / light / std::format("param_{}", number), number);
        for (int number = 1; number <= 5; ++number)
            put_folder(split / "auto_exposure" / light / std::format("param_{}", number), 100 + number);
    }
}

// The second and the last of the 200 classes.
const std::vector<std::string> two_scenes{"n01629819/ILSVRC2012_val_00000001.JPEG",
                                          "n12267677/ILSVRC2012_val_00000002.JPEG"};

}  // namespace

TEST_CASE("Awkward pictures read as Pillow sees them") {
    const auto folder = oracle("pictures");
    const auto photos = list_photos(folder / "awkward");
    REQUIRE(photos.size() == 14);
    for (const auto& photo : photos) {
        CAPTURE(photo.id);
        const auto expected = read_image(folder / "seen" / (photo.id + ".png"));
        REQUIRE(read_image(photo.file).size() == expected.size());
        CHECK(cv::norm(read_image(photo.file), expected, cv::NORM_INF) <= 1);
    }
}

TEST_CASE("A JPEG that has lost part of its picture is refused, and one with padding is not") {
    Image picture(256, 256);
    cv::RNG(0).fill(picture, cv::RNG::UNIFORM, 0, 256);
    const auto whole = encode_jpeg(picture, 90);
    const auto body = whole.substr(0, whole.size() - 2);
    CHECK(cv::norm(decode_image(body + std::string(500, '\0') + "\xFF\xD9 and a trailer", "a.jpg"),
                   decode_jpeg(whole)) == 0);
    Random random(0);
    for (int trial = 0; trial < 30; ++trial) {
        const std::size_t cut = 1000 + random.below(static_cast<int>(body.size()) - 8000);
        for (const auto& damaged :
             {whole.substr(0, cut), whole.substr(0, cut) + "\xFF\xD9", whole.substr(0, cut) + whole.substr(cut + 4096),
              whole.substr(0, cut) + std::string(4096, '\0') + whole.substr(cut + 4096)}) {
            CAPTURE(cut, damaged.size());
            CHECK_THROWS_WITH(decode_image(damaged, "a.jpg"), ContainsSubstring("a.jpg is damaged"));
        }
    }
}

TEST_CASE("ImageNet-ES is read by number and WordNet id, from its root, a split or the zip") {
    const TemporaryFolder folder;
    const auto root = folder / "my data é" / "ImageNet-ES";
    put_split(root / "es-test", {"l1", "l5"}, 27, two_scenes);
    put_split(root / "es-val", {"l1", "l5"}, 64, two_scenes);
    for (const auto* stray : {".DS_Store", "Thumbs.db", "__MACOSX/a.JPEG", "n01629819/._a.JPEG"})
        write_file(root / "es-test/param_control/l1/param_1" / stray, "stray");
    must_run({cmake_program(), "-E", "chdir", root.parent_path(), cmake_program(), "-E", "tar", "cf", folder / "es.zip",
              "--format=zip", "ImageNet-ES"});
    fs::create_directory_symlink(root / "es-test", folder / "renamed");

    const auto expected = open("imagenet-es", root, "partial = true").first.hash("l5");
    for (const auto& path : {root, root / "es-test/", root.parent_path(), folder / "es.zip",
                             folder / "es.zip/ImageNet-ES/es-test", folder / "renamed"}) {
        CAPTURE(path);
        const auto [dataset, labels] = open("imagenet-es", path, "partial = true");
        CHECK(dataset.hash("l5") == expected);
        CHECK(labels.classes.size() == 200);
        CHECK(labels.of_scene == std::vector{1, 199});
        CHECK(dataset.captures + ", " + dataset.name + ", " + dataset.subset == "real, ImageNet-ES, partial copy");
        CHECK(grey_level(dataset, 1, "l5", {.exposure = {250, 0.25, 16}}) == 19);
        CHECK(grey_level(dataset, 1, "l5", {.exposure = {2000, 0.25, 5}}) == 2);
        CHECK(grey_level(dataset, 0, "l1", {.is_auto = true, .take = 3}) == 104);
        CHECK(dataset.auto_shot_count() == 5);
    }
    const auto val = open("imagenet-es", folder / "es.zip", "partial = true\nsplit = 'val'").first;
    CHECK(grey_level(val, 0, "l1", {.exposure = {200, 0.4, 8}}) == 17);
    CHECK(grey_level(val, 0, "l1", {.exposure = {12800, 1.0 / 1250, 20}}) == 64);
    CHECK(val.source == folder / "es.zip/ImageNet-ES/es-train");

    const auto [clean, clean_labels] = open("photos", folder / "es.zip", "partial = true");
    CHECK(grey_level(clean, 0, "none", {.is_auto = true}) == 200);
    CHECK(clean_labels.of_scene == std::vector{1, 199});
    CHECK(open("imagenet-es", root, "partial = true\n[exposures]\niso = 250\nshutter = ['16.7ms']")
              .first.exposures.size() == 3);
    CHECK_THROWS_WITH(open("imagenet-es", root / "es-val", "split = 'test'"), ContainsSubstring("no split 'test'"));
    CHECK_THROWS_WITH(open("imagenet-es", root, "lights = ['l2']"), ContainsSubstring("unknown light 'l2'"));
    CHECK_THROWS_WITH(open("simulated", root), ContainsSubstring("holds captures already"));
    write_file(folder / "cut.zip", read_file(folder / "es.zip").substr(0, 50'000));
    CHECK_THROWS_WITH(open("imagenet-es", folder / "cut.zip"), ContainsSubstring("cut.zip is not a whole zip"));
}

TEST_CASE("ImageNet-ES-Diverse has six lights, and a copy with gaps keeps its numbers") {
    const TemporaryFolder folder;
    const std::vector<std::string> lights{"l1", "l2", "l3", "l4", "l6", "l7"};
    put_split(folder / "es-diverse-test", lights, 27, two_scenes);
    for (int number = 2; number < 10; ++number)
        fs::remove_all(folder / std::format("es-diverse-test/param_control/l7/param_{}", number));
    for (const auto* kind : {"imagenet-es", "imagenet-es-diverse"}) {
        const auto dataset = open(kind, folder.path(), "partial = true").first;
        CHECK(dataset.lights == lights);
        CHECK(dataset.name == "ImageNet-ES-Diverse");
        CHECK(grey_level(dataset, 0, "l7", {.exposure = dataset.exposures.at(9)}) == 10);
        CHECK(!dataset.camera(dataset.scenes.front(), "l7")->offers(dataset.exposures.at(1)));
    }
}

TEST_CASE("All 64,000 captures are accepted, and what is missing is named") {
    const TemporaryFolder folder;
    std::vector<std::string> scenes;
    for (const auto& known : imagenet_classes(true)) {
        for (int copy = 0; copy < 5; ++copy)
            scenes.push_back(std::format("{}/ILSVRC2012_val_{:08}.JPEG", known.id, scenes.size() + 1));
    }
    const auto split = folder / "es-test";
    put_split(split, {"l1", "l5"}, 27, scenes);
    const auto [dataset, labels] = open("imagenet-es", folder.path());
    CHECK(dataset.subset.empty());
    REQUIRE(labels.of_scene.size() == 1000);
    for (int scene = 0; scene < 1000; scene += 37) CHECK(labels.of_scene[scene] == scene / 5);

    fs::remove(split / "param_control/l1/param_12" / scenes[7]);
    fs::rename(split / "param_control/l5/param_3", folder / "moved");
    fs::rename(split / "auto_exposure/l5", folder / "moved too");
    CHECK_THROWS_WITH(open("imagenet-es", split),
                      ContainsSubstring("missing folders (2): auto_exposure/l5, param_control/l5/param_3\n") &&
                          ContainsSubstring("missing files (1): param_control/l1/param_12/" + scenes[7] + '\n') &&
                          !ContainsSubstring("classes"));
}

TEST_CASE("Brackets take their exposures from EXIF, in ImageNet-ES's order") {
    const auto [dataset, labels] = open("brackets", oracle("pictures") / "brackets");
    CHECK(dataset.exposures ==
          std::vector<Exposure>{{100, 0.25, 5.6}, {100, 1.0 / 60, 5.6}, {400, 1.0 / 60, 5.6}, {100, 0.25, 11}});
    CHECK(dataset.scenes.at(1).id == "dog/two");
    CHECK(labels.of_scene == std::vector{0, 1});
    CHECK(std::isnan(dataset.shot_overhead_s));
    for (const auto& exposure : dataset.exposures)
        CHECK(dataset.camera(dataset.scenes.at(1), "default")->offers(exposure));
}

TEST_CASE("A manifest gives the same data however it is typed") {
    const TemporaryFolder folder;
    for (int level = 1; const auto* name : {"a 1.JPG", "a2.jpg", "sub/b1.jpg", "cafe\u0301.jpg"})
        put_grey(folder / name, level++);
    const auto with = [&](const std::string& text) {
        write_file(folder / "manifest.csv", text);
        return open("brackets", folder.path()).first;
    };
    const auto clean = with(
        "file,class,scene,light,shutter,iso,aperture,auto\na "
        "1.JPG,cat,a,day,1/60,100,5.6,\na2.jpg,cat,a,day,0.4,1000,5.6,no\n"
        "sub/b1.jpg,dog,b,day,1/400,100,,0\ncaf\u00E9.jpg,dog,b,day,,,,yes\n");
    REQUIRE(clean.exposures.size() == 3);
    CHECK(grey_level(clean, 1, "day", {.exposure = {.iso = 100, .shutter_s = 0.0025}}) == 3);
    CHECK(grey_level(clean, 1, "day", {.is_auto = true}) == 4);
    for (const auto* typed :
         {"\uFEFFMy captures\r\n\r\nScene, Class ,Notes,File,Light,Shutter (s),Gain (dB),F-number,Auto\r\n"
          "b,dog,\"two\nlines, "
          "\"\"quoted\"\"\",sub\\b1.jpg,day,2500us,0,,FALSE\r\n,,,,,,,,\r\na,cat,,./a2.jpg,day,0\"4,20dB,F5.6\r\n"
          "a,cat,,\"a 1.JPG\",day,16.7ms,0.0,f/5.6,\r\nb,dog,,cafe\u0301.jpg,day,,,,TRUE",
          "file;class;scene;light;shutter;iso;aperture;auto\ra "
          "1.JPG;cat;a;day;0,0167;100;5,6\ra2.jpg;cat;a;day;\"0\"\"4\";1000;5,6\r"
          "sub/b1.jpg;dog;b;day;0,0025;ISO 100\rcaf\u00E9.jpg;dog;b;day;;;;x"}) {
        CHECK(with(typed).hash("day") == clean.hash("day"));
    }
    const std::string heading = "file,class,scene,shutter";
    CHECK_THROWS_WITH(with(heading + "\na2.jpg,cat,a,Jan-60"), ContainsSubstring("manifest.csv:2: shutter: 'Jan-60'"));
    CHECK_THROWS_WITH(with(heading + "\na2.jpg,cat,a,1,5"), ContainsSubstring("more values than columns"));
    CHECK_THROWS_WITH(with(heading + "\n\na3.jpg,cat,a,1"),
                      ContainsSubstring("manifest.csv:3: ") && ContainsSubstring("a3.jpg is not there"));
    CHECK_THROWS_WITH(with(heading + "\na2.jpg,cat,a,1\na2.jpg,dog,b,1"), ContainsSubstring("listed twice"));
    CHECK_THROWS_WITH(with(heading + ",apperture\na2.jpg,cat,a,1,2"), ContainsSubstring("did you mean 'aperture'"));
    CHECK_THROWS_WITH(with(heading + ",light_level\na2.jpg,cat,a,1,2"), ContainsSubstring("did you mean 'light'"));
    CHECK_THROWS_WITH(with(heading + ",iso\na2.jpg,cat,a,1,1.600"), ContainsSubstring("between thousands"));
    CHECK_THROWS_WITH(with(heading + "\na2.jpg,cat,a,1\nsub/b1.jpg,Cat,a,2"),
                      ContainsSubstring("differs only in case"));
    CHECK_THROWS_WITH(with(heading + "\na2.jpg,cat,a,"), ContainsSubstring("a2.jpg has no shutter time"));
    CHECK_THROWS_WITH(with(heading + "\na2.jpg,caf\xE9,a,1"), ContainsSubstring("not UTF-8"));
}

TEST_CASE("Any fields survive being quoted and parsed as CSV") {
    Random random(1);
    const std::string letters = "a\",;\n\r é";
    for (int trial = 0; trial < 200; ++trial) {
        std::vector<std::string> fields(1 + random.below(5), "x");
        std::string line;
        for (auto& field : fields) {
            for (int length = random.below(8); length > 0; --length)
                field += letters[random.below(static_cast<int>(letters.size()))];
            field += 'y';
            line += line.empty() ? "\"" : ",\"";
            for (const char letter : field) line.append(letter == '"' ? 2 : 1, letter);
            line += '"';
        }
        const auto rows = parse_csv(line + "\r\n" + line, ',');
        REQUIRE(rows.size() == 2);
        CHECK(rows[1].fields == fields);
    }
}

TEST_CASE("Twelve bits in sixteen fill the range, and a dark frame stays dark") {
    const TemporaryFolder folder;
    const auto put = [&](const std::string& name, int value) {
        cv::imwrite((folder / name).string(), cv::Mat1w(4, 4, static_cast<std::uint16_t>(value)));
    };
    put("dark.png", 257);
    put("bright.tiff", 3276);
    write_file(folder / "manifest.csv", "file,class,scene,shutter\ndark.png,cat,a,1ms\nbright.tiff,dog,b,1ms\n");
    const auto levels = [&](const std::string& more) {
        const auto dataset = open("brackets", folder / "manifest.csv", more).first;
        const Shot shot{.exposure = dataset.exposures.front()};
        return std::pair(grey_level(dataset, 0, "default", shot), grey_level(dataset, 1, "default", shot));
    };
    CHECK(levels("") == std::pair(16, 204));
    const auto one_sample = open("brackets", folder.path(), "limit = 1\nseed = 0").first;
    const auto another = open("brackets", folder.path(), "limit = 1\nseed = 1").first;
    for (const auto* sample : {&one_sample, &another})
        CHECK(grey_level(*sample, 0, "default", {.exposure = sample->exposures.front()}) ==
              (sample->scenes[0].id == "cat/a" ? 16 : 204));
    CHECK(levels("bits = 16") == std::pair(1, 13));
    CHECK(levels("linear = true") == std::pair(71, 231));  // sRGB's curve at 0.0628 and 0.8.
    CHECK_THROWS_WITH(levels("bits = 10"), ContainsSubstring("bright.tiff has the value 3276"));
    put("bright.tiff", 65535);
    CHECK(levels("") == std::pair(1, 255));
    write_file(folder / "more.csv", read_file(folder / "manifest.csv") + "third.png,cat,c,1ms");
    put("third.png", 3000);
    CHECK_THROWS_WITH(open("brackets", folder / "more.csv"),
                      ContainsSubstring("most scenes use far fewer than 16 bits"));
    put("dark.png", 4095);
    CHECK(levels("") == std::pair(255, 255));
}

TEST_CASE("ImageNet and its variants are read in their usual layouts") {
    const TemporaryFolder folder;
    put_grey(folder / "photo.jpg", 0);
    const auto put = [&](const fs::path& name) {
        fs::create_directories((folder / name).parent_path());
        fs::create_hard_link(folder / "photo.jpg", folder / name);
    };
    for (int index = 0; index < 1000; ++index)
        put(std::format("v2/imagenetv2-matched-frequency-format-val/{}/a.jpeg", index));
    const auto [v2, v2_labels] = open("photos", folder / "v2");
    CHECK(v2.scenes.at(2).id == "10/a.jpeg");
    CHECK(v2_labels.classes.at(v2_labels.of_scene.at(2)).id == "n01530575");  // ImageNet's class 10, the brambling.

    for (const auto* name : {"imagenet/train/n01440764/a.JPEG", "imagenet/val/n01443537/b.JPEG",
                             "imagenet/val/n01440764/c.JPEG", "imagenet/val/README.txt"})
        put(name);
    const auto [val, val_labels] = open("photos", folder / "imagenet");
    CHECK(val.scenes.size() == 2);
    CHECK(val_labels.classes.at(val_labels.of_scene.at(1)).name == "goldfish");

    for (int picture = 0; picture < 7500; ++picture)
        put(std::format("a/{}/{}.jpg", imagenet_classes().at(picture % 200).id, picture));
    const auto [variant, variant_labels] = open("photos", folder / "a", "limit = 10");
    CHECK(variant.name + ", " + variant.subset == "ImageNet-A, 10 of 7500 scenes");
    CHECK(variant_labels.classes.size() == 200);
}

}  // namespace bracket::test
