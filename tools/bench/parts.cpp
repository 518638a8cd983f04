#include "tools/bench/parts.hpp"

#include <ATen/ops/rand.h>
#include <c10/core/GradMode.h>
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include <cmath>
#include <numeric>

#include "core/encode/encoder.hpp"
#include "core/model/task.hpp"
#include "core/store/parallel.hpp"
#include "core/store/stopwatch.hpp"
#include "sensors/camera/exposure_grid.hpp"
#include "sensors/camera/studio.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/setting.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

/// Each thread calls `work` again and again, after once to warm up. This is the sum of what it returns, each second.
double rate_of(int threads, const std::function<double(int turn)>& work, double for_s = 1) {
    std::vector<double> rates(threads);
    parallel_for(threads, threads, [&](std::size_t thread) {
        compute_on_this_thread_only();
        const c10::NoGradGuard no_gradients;
        work(0);
        double done = 0;
        double taken_s = 0;
        for (int turn = 1; taken_s < for_s; ++turn) taken_s += seconds_taken([&] { done += work(turn); });
        rates[thread] = done / taken_s;
    });
    return std::reduce(rates.begin(), rates.end());
}

/// Multiply-adds a second in a tower's widest product, through each block's weights in turn.
double product_rate(const Layers& layers, const std::string& tower_name, const Tower& tower, int rows, int threads) {
    const auto tokens = at::rand({1, rows, tower.width}).to(layers.backend().device);
    const auto input = layers.narrow_norm(tower_name + ".blocks.0.mlp_norm", tokens, tower.norm_epsilon);
    return rate_of(threads, [&](int /*turn*/) {
        Tensor output;
        for (int block = 0; block < tower.blocks; ++block)
            output =
                layers.linear(tower_name + ".blocks." + std::to_string(block) + ".mlp_in", input, Activation::none);
        std::ignore = output.flatten()[0].cpu();  // Waits for a card.
        return static_cast<double>(rows) * tower.width * tower.mlp_width * tower.blocks;
    });
}

/// Multiply-adds of a tower on so many tokens, of which the last block finishes only `outputs`.
double products_of(const Tower& tower, double tokens, double outputs, double tokens_seen) {
    const double keys_values = 2.0 * tower.width * tower.width;
    const double rest = 2.0 * tower.width * (tower.width + tower.mlp_width + tokens_seen);
    return (tower.blocks * tokens * keys_values) + ((((tower.blocks - 1) * tokens) + outputs) * rest);
}

/// Bytes a second that the threads can read or write, in buffers the size of a frame.
double memory_rate() {
    return rate_of(
        thread_count(),
        [](int /*turn*/) {
            constexpr std::size_t bytes = 8'000'000;
            thread_local const std::vector<char> from(bytes, 1);
            thread_local std::vector<char> to(bytes);
            std::ranges::copy(from, to.begin());
            return 2.0 * bytes * to.back();
        },
        0.3);
}

}  // namespace

Speed time_encoder(Encoder& encoder) {
    const auto& model = encoder.model().architecture();
    Image frame(model.preprocessing.side_px, model.preprocessing.side_px);
    cv::randu(frame, 0, 256);
    const Encoder::Cut view(frame, 0, {}, Random(0), model.preprocessing);
    const int views = 4 * encoder.lanes() * encoder.batch_size();
    const auto encode = [&](int /*turn*/) {
        for (auto& answer : encoder.submit(Probe::features(), std::vector(views, view))) answer.get();
        return views;
    };
    Speed speed{"encoder", rate_of(1, encode, 3), std::nan(""), "views/s", "the matrix products alone"};
    if (model.resnet) return speed;
    const int tokens = model.vision_tokens();
    const double patches = 3.0 * model.patch_px * model.patch_px * model.vision.width * (tokens - 1);
    speed.limit = product_rate(encoder.model().fast_vision(), "vision", model.vision, tokens * encoder.batch_size(),
                               encoder.lanes()) /
                  (patches + products_of(model.vision, tokens, 1, tokens));
    return speed;
}

Speed time_view_cutting(const Encoder& encoder, const fs::path& photograph) {
    const auto frame = read_image(photograph);
    const auto& steps = encoder.model().architecture().preprocessing;
    const auto cut = [&](int turn) {
        return static_cast<double>(cut_view(frame, turn + 1, {}, Random(0), steps).size(0)) / 3;
    };
    constexpr int sample = 1000;
    double bytes = 3.0 * sizeof(float) * steps.side_px * steps.side_px;
    for (int view = 0; view < sample; ++view)
        bytes += 3.0 * random_crop(frame.size(), ViewStyle{}.min_area, Random(view)).area() / sample;
    return {"views, on the CPU", rate_of(thread_count(), cut), memory_rate() / bytes, "views/s",
            "reading the crop and writing the view"};
}

Speed time_text_tower(const Encoder& encoder, const std::vector<std::string>& class_names) {
    const auto& model = encoder.model();
    std::vector<std::vector<int>> tokens;
    for (const auto& name : class_names) tokens.push_back(model.tokenizer().encode("a photo of a " + name + '.'));
    const auto& layers = model.text_layers(false);
    const auto names = static_cast<double>(class_names.size());
    const auto encode = [&](int /*turn*/) {
        return static_cast<double>(Sentences(tokens).features(layers, model.text_tower(), {}).size(0));
    };
    const double products = products_of(model.text_tower(), static_cast<double>(Sentences(tokens).rows()), names,
                                        static_cast<double>(tokens.front().size()));
    return {"text tower", rate_of(encoder.lanes(), encode),
            names * product_rate(layers, "text", model.text_tower(), 1024, encoder.lanes()) / products, "classes/s",
            "the matrix products alone"};
}

Speed time_simulator(const fs::path& photograph) {
    const auto size = read_image(photograph).size();
    Setting changes;
    changes.assign("rig.subject.frame_fraction=" + std::to_string(size.area() / (6240.0 * 4160)), "bench");
    Studio studio(find_profile("cameras", default_camera, {}), find_profile("rigs", "free", {}), changes);
    studio.rig.megapixels = std::numeric_limits<double>::infinity();
    const auto simulate = [&](int turn) {
        auto simulator = studio.point_at(photograph, studio.rig.lights.front().name);
        double megapixels = 0;
        for (const auto& exposure : ExposureGrid{}.all())
            megapixels += static_cast<double>(simulator.capture(exposure, Random(turn)).total()) / 1e6;
        return megapixels;
    };
    constexpr double bytes_per_pixel = 4 + 2 + 2 + 3;  // Light in, RAW out and in again, and RGB out.
    return {"simulator", rate_of(thread_count(), simulate), memory_rate() / bytes_per_pixel / 1e6, "megapixels/s",
            "reading the light, and writing RAW and RGB"};
}

Speed time_jpeg_decoding(const fs::path& photograph) {
    const auto bytes = read_file(photograph);
    const double megapixels = static_cast<double>(read_image(photograph).total()) / 1e6;
    const auto decode = [&](int /*turn*/) {
        return static_cast<double>(decode_image(bytes, photograph).total()) / 1e6;
    };
    const std::vector<unsigned char> buffer(bytes.begin(), bytes.end());
    const auto skim = [&](int /*turn*/) {
        return cv::imdecode(buffer, cv::IMREAD_REDUCED_GRAYSCALE_8).empty() ? 0 : megapixels;
    };
    return {"JPEG decoding", rate_of(thread_count(), decode), rate_of(thread_count(), skim), "megapixels/s",
            "the Huffman codes alone, which are serial"};
}

}  // namespace bracket
