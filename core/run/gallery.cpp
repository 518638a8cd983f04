#include "core/run/gallery.hpp"

#include <opencv2/imgproc.hpp>

#include <algorithm>

#include "core/plan/plan.hpp"
#include "core/run/roll.hpp"
#include "core/store/parallel.hpp"
#include "core/store/progress.hpp"
#include "core/store/shelf.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/jpeg.hpp"

namespace bracket {
namespace {

std::string thumbnail(const Image& frame) {
    constexpr double side_px = 128;
    const double scale = std::min(1.0, side_px / std::max(frame.cols, frame.rows));
    Image small;
    cv::resize(frame, small, {cvCeil(frame.cols * scale), cvCeil(frame.rows * scale)}, 0, 0, cv::INTER_AREA);
    return encode_jpeg(small, 80);
}

GalleryScene gallery_scene(const Plan& plan, const Photo& scene, const std::string& light, bool with_manual_shots) {
    const auto camera = plan.dataset.camera(scene, light);
    const auto random = episode_random(plan.seed, scene.id, light, 0);
    Roll roll(random, 0);
    Shelf shelf("episodes", hash_of("thumbnails", camera->key(), random.key()));
    const auto picture = [&](Shot shot) -> std::string {
        try {
            return shelf.find_or_make(hash_of(shot.is_auto, shot.noise.key()), [&] {
                if (shot.is_auto) shot.exposure = camera->meter(Metering::average, 0, 0);
                return thumbnail(camera->capture(shot));
            });
        } catch (const InputError& error) {
            // No method has used this picture, so it must not hold up the results.
            tell(std::string("warning: the gallery leaves out a picture: ") + error.what());
            return "";
        }
    };
    const auto& recording = plan.dataset.recording;
    const bool has_auto =
        !recording || std::ranges::any_of(recording->scenes.at(scene.id).at(light), &Capture::is_auto);
    GalleryScene pictures{
        .scene = scene.id, .light = light, .jpegs = {has_auto ? picture(roll.next(Metering::average).shot) : ""}};
    for (const auto& exposure : plan.dataset.exposures)
        pictures.jpegs.push_back(with_manual_shots && camera->offers(exposure) ? picture(roll.next(exposure).shot)
                                                                               : "");
    shelf.save();
    return pictures;
}

}  // namespace

std::vector<GalleryScene> make_gallery(const Plan& plan, int scene_count, bool with_manual_shots) {
    constexpr std::size_t most_simulated = 128;
    const auto& dataset = plan.dataset;
    std::multimap<std::uint64_t, const Photo*> sample;
    for (const auto& scene : dataset.scenes) {
        sample.emplace(Random(0).at("gallery").at(scene.id).key(), &scene);
        if (std::ssize(sample) > scene_count) sample.erase(std::prev(sample.end()));
    }
    std::vector<GalleryScene> gallery(sample.size());
    parallel_for(gallery.size(), thread_count(), [&](std::size_t index) {
        compute_on_this_thread_only();
        const auto& scene = *std::next(sample.begin(), static_cast<std::ptrdiff_t>(index))->second;
        auto lights = dataset.lights;
        std::erase_if(lights, [&](const std::string& light) { return !dataset.has(scene, light); });
        gallery[index] =
            gallery_scene(plan, scene, lights[index % lights.size()],
                          with_manual_shots && (dataset.recording || dataset.exposures.size() <= most_simulated));
    });
    return gallery;
}

}  // namespace bracket
