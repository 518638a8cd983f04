#include <opencv2/core.hpp>

#include "core/encode/augment.hpp"
#include "core/encode/device_cutter.hpp"
#include "core/encode/resample.hpp"
#include "core/encode/view_cutter.hpp"
#include "tests/support/tensors.hpp"

namespace bracket::test {
namespace {

const Preprocessing squash{.resized_width_px = 224, .resized_height_px = 224, .side_px = 224};
const Preprocessing centre{.short_side_px = 224, .filter = Filter::bicubic, .side_px = 224};

/// The Kolmogorov-Smirnov distance between two samples of whole numbers.
double largest_gap(const Tensor& first, const Tensor& second) {
    const auto distribution = [](const Tensor& sample) { return sample.bincount({}, 1000).cumsum(0) / sample.numel(); };
    return distance(distribution(first), distribution(second));
}

}  // namespace

TEST_CASE("Plain views and crops equal Pillow's and torchvision's", "[any-cpu]") {
    const auto expected = load(oracle("views") / "views.safetensors");
    const auto cases = cases_of(expected, ".image");
    REQUIRE(cases.size() == 9);
    for (const auto& name : cases) {
        CAPTURE(name);
        const auto image = to_image(expected.at(name + ".image"));
        CHECK(distance(to_tensor(crop_of_view(image, 0, {}, Random(0), squash).pixels()),
                       expected.at(name + ".squashed")) == 0);
        CHECK(distance(to_tensor(crop_of_view(image, 0, {}, Random(0), centre).pixels()),
                       expected.at(name + ".centred")) == 0);
        const auto box = [&](int index) { return expected.at(name + ".box")[index].item<int>(); };
        const auto crop =
            resample(image(cv::Rect(box(1), box(0), box(3), box(2))), {224, 224}, Filter::bilinear, {0, 0, 224, 224});
        CHECK(distance(to_tensor(crop), expected.at(name + ".cropped")) == 0);
    }
}

TEST_CASE("Views cut with a device's tensor code are Pillow's, but for a level in one value of 1,000") {
    for (const cv::Size size : {cv::Size(1, 1), {37, 300}, {700, 515}}) {
        Image padded(size.height, size.width + 5);
        cv::RNG(0).fill(padded, cv::RNG::UNIFORM, 0, 256);
        const Image frame = padded.colRange(2, 2 + size.width);  // Its rows are not dense.
        DeviceFrame on_device(frame, c10::kCPU);
        for (auto steps : {squash, centre}) {
            CAPTURE(size.width, steps.short_side_px);
            steps.mean = {0.4F, 0.5F, 0.6F};
            steps.deviation = {0.2F, 0.25F, 0.5F};
            std::vector<Crop> crops;
            std::vector<Tensor> expected;
            for (int number = 0; number < 6; ++number) {
                crops.push_back(crop_of_view(frame, number, {}, Random(0), steps));
                expected.push_back(cut_view(frame, number, {}, Random(0), steps));
            }
            const auto found = on_device.cut(crops, steps);
            const auto levels =
                (found - at::stack(expected)).abs() * 255 * at::tensor(at::ArrayRef(steps.deviation)).view({3, 1, 1});
            CHECK(levels.max().item<double>() < 1.001);
            CHECK(levels.gt(0.001).to(at::kDouble).mean().item<double>() < 1e-3);
            CHECK(on_device.cut({&crops[4], 1}, steps)[0].equal(found[4]));
        }
    }
}

TEST_CASE("Random crops have the distribution of torchvision's") {
    const auto expected = load(oracle("views") / "views.safetensors");
    for (const std::string name : {"landscape", "strip"}) {
        const auto& theirs = expected.at(name + ".boxes");
        const cv::Size frame(expected.at(name + ".size")[0].item<int>(), expected.at(name + ".size")[1].item<int>());
        std::vector<std::int64_t> boxes;
        for (int draw = 0; draw < theirs.size(0); ++draw) {
            const auto crop = random_crop(frame, 0.08, Random(0).at(draw));
            boxes.insert(boxes.end(), {crop.y, crop.x, crop.height, crop.width});
        }
        // The critical distance at the level 0.001.
        const double critical = 1.95 * std::sqrt(2.0 / static_cast<double>(theirs.size(0)));
        for (int side = 0; side < 4; ++side)
            CHECK(largest_gap(at::tensor(boxes).view({-1, 4}).select(1, side), theirs.select(1, side)) < critical);
    }
}

TEST_CASE("A random crop lies inside any frame") {
    Random random(0);
    for (int trial = 0; trial < 5000; ++trial) {
        const cv::Size frame(1 + random.below(trial % 2 == 0 ? 5 : 3000), 1 + random.below(trial % 3 == 0 ? 5 : 3000));
        const auto crop = random_crop(frame, random.uniform(), random.at(trial));
        REQUIRE((!crop.empty() && (crop & cv::Rect({}, frame)) == crop));
    }
}

TEST_CASE("Half of the crops are flipped, unless flips are off") {
    Image ramp(40, 40);
    for (int x = 0; x < ramp.cols; ++x) ramp.col(x).setTo(6 * x);
    const Preprocessing small{.resized_width_px = 8, .resized_height_px = 8, .side_px = 8};
    const auto flipped = [&](bool flip) {
        int count = 0;
        for (int number = 1; number <= 400; ++number) {
            const auto view = cut_view(ramp, number, {.flip = flip}, Random(0), small);
            count += view[0][0][0].item<float>() > view[0][0][7].item<float>() ? 1 : 0;
        }
        return count;
    };
    CHECK_THAT(flipped(true), WithinAbs(200, 40));
    CHECK(flipped(false) == 0);
}

TEST_CASE("AugMix's operations equal Pillow's") {
    const auto expected = load(oracle("views") / "views.safetensors");
    const auto cases = cases_of(expected, ".steps");
    REQUIRE(cases.size() == 20);
    for (const auto& name : cases) {
        const auto& settings = expected.at(name + ".settings");
        for (int step = 0; step < augmix_step_count; ++step) {
            CAPTURE(name, step);
            const auto found = apply_augmix_step(to_image(expected.at(name + ".input")), static_cast<AugMixStep>(step),
                                                 settings[0].item<double>(), settings[1].item<int>());
            CHECK(distance(to_tensor(found), expected.at(name + ".steps")[step]) == 0);
        }
    }
}

TEST_CASE("AugMix blends in the original half of the time, on average") {
    // In the middle of a flat picture of 200, only posterize changes anything: it gives 192. A chain of one, two or
    // three steps has it with probability 1 - (8/9)^n.
    const double posterized = 1 - (((8.0 / 9) + std::pow(8.0 / 9, 2) + std::pow(8.0 / 9, 3)) / 3);
    const Image flat(8, 8, cv::Vec3b::all(200));
    double sum = 0;
    constexpr int draws = 5000;
    for (int draw = 0; draw < draws; ++draw) sum += augmix(flat, Random(0).at(draw))(4, 4)[0];
    CHECK_THAT(sum / draws, WithinAbs(200 - (8 * posterized / 2), 0.08));  // Four standard errors.
}

TEST_CASE("Augmentation changes the crops, and never the plain view") {
    const auto image = read_image(reference("shapes/red_star/0.png"));
    for (const auto augment : {Augment::augmix, Augment::photometric}) {
        const auto change = [&](int number) {
            return distance(cut_view(image, number, {.augment = augment}, Random(0), centre),
                            cut_view(image, number, {}, Random(0), centre));
        };
        CHECK(change(0) == 0);
        CHECK(change(1) > 0.01);
    }
}

}  // namespace bracket::test
