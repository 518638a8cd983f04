#include "core/data/generated_scenes.hpp"

#include <opencv2/imgproc.hpp>

#include <array>
#include <format>
#include <numbers>

#include "core/store/code_version.hpp"
#include "core/store/environment.hpp"
#include "core/store/hash.hpp"
#include "core/store/parallel.hpp"
#include "sensors/base/random.hpp"
#include "sensors/io/linear_image.hpp"

namespace bracket {
namespace {

constexpr int side_px = 192;

struct Colour {
    const char* name;
    cv::Vec3d reflectance;
};

struct Shape {
    const char* name;
    int corners;
    double outer;
    double inner;  // The radius of every other corner.
};

std::vector<cv::Point> outline(const Shape& shape, Random& random) {
    const double radius_px = side_px * random.uniform(0.28, 0.38);
    const double start = (std::numbers::pi * (shape.corners == 4 ? 0.25 : -0.5)) + random.uniform(-0.2, 0.2);
    std::vector<cv::Point> points;
    for (int corner = 0; corner < shape.corners; ++corner) {
        const double angle = start + (2 * std::numbers::pi * corner / shape.corners);
        const double reach_px = radius_px * (corner % 2 == 0 ? shape.outer : shape.inner);
        points.emplace_back(cvRound((side_px / 2.0) + (reach_px * std::cos(angle))),
                            cvRound((side_px / 2.0) + (reach_px * std::sin(angle))));
    }
    return points;
}

LinearImage draw(const Colour& colour, const Shape& shape, Random random) {
    LinearImage scene{.rgb = cv::Mat3f(side_px, side_px, cv::Vec3f::all(static_cast<float>(random.uniform(0.02, 0.1)))),
                      .white_cd_m2 = std::exp2(random.uniform(1, 13)),
                      .depth_m = cv::Mat1f(side_px, side_px, 8.F)};
    const cv::Point lamp{random.coin() ? side_px / 10 : 9 * side_px / 10, side_px / 10};
    cv::circle(scene.rgb, lamp, side_px / 24, cv::Scalar::all(std::exp2(random.uniform(4, 9))), cv::FILLED);
    const auto points = outline(shape, random);
    cv::fillPoly(scene.rgb, points, colour.reflectance);
    cv::fillPoly(scene.depth_m, points, 2.0);
    return scene;
}

}  // namespace

std::filesystem::path generated_scenes(int count, int seed) {
    const std::array colours{Colour{"blue", {0.03, 0.08, 0.7}}, Colour{"green", {0.03, 0.5, 0.06}},
                             Colour{"red", {0.7, 0.03, 0.03}}};
    constexpr std::array shapes{Shape{"circle", 40, 0.85, 0.85}, Shape{"square", 4, 1, 1},
                                Shape{"star", 10, 1.15, 0.42}, Shape{"triangle", 3, 1.1, 1.1}};
    auto folder = cache_folder() / "scenes" / hash_of(code_version::frames, count, seed).hex();
    parallel_for(count, thread_count(), [&](std::size_t index) {
        const auto& colour = colours.at(index % colours.size());
        const auto& shape = shapes.at(index / colours.size() % shapes.size());
        const auto file = folder / std::format("{}_{}/{}.exr", colour.name, shape.name, index);
        if (!std::filesystem::exists(file))
            write_exr(file, draw(colour, shape, Random(seed).at("generated").at(index)));
    });
    return folder;
}

}  // namespace bracket
