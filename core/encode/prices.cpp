#include "core/encode/prices.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <set>

#include "core/encode/view_cache.hpp"
#include "core/store/parallel.hpp"
#include "core/store/progress.hpp"
#include "core/store/stopwatch.hpp"

namespace bracket {
namespace {

constexpr int large_width_px = 1601;  // Round sizes are quicker than most.
constexpr int large_height_px = 1203;

void ask(Encoder& encoder, const ViewRecipes& views, const std::shared_ptr<const Probe>& probe, bool as_a_run_does) {
    Shelf empty;
    ViewCache cache(encoder, empty, empty);
    if (!as_a_run_does) {
        const std::vector cuts(views.size(), views.front().cut(encoder.model().architecture().preprocessing));
        for (auto& answer : encoder.submit(probe, cuts)) answer.get();
    } else if (probe->request.features) {
        cache.features(views, probe);
    } else {
        cache.moments({views}, probe);
    }
}

}  // namespace

int Prices::views_at_once() const { return encoder_->pads_batches() ? encoder_->batch_size() : encoder_->lanes(); }
int Prices::small_side_px() const { return encoder_->model().architecture().preprocessing.side_px * 5 / 4; }

/// The median of three tries, or of more if they are quick. Each try has other crops.
double Prices::measure(const Request& request) {
    tell("note: timing the encoder, once for this model and device");
    const auto& model = encoder_->model().architecture();
    const auto probe =
        request.depth == model.vision.blocks ? Probe::features() : Probe::moments({.layers = {request.depth}});
    const auto size = request.has_large_frames ? cv::Size(large_width_px, large_height_px)
                                               : cv::Size(small_side_px(), small_side_px());
    // Plain views are each of another frame, which is not in the core's cache and which a card must be sent.
    std::vector<Image> frames(request.views == Cutting::plain ? std::min(request.count, 16) : 1);
    for (auto& frame : frames) frame = Image(size, cv::Vec3b(90, 120, 150));
    std::vector<double> tries_s;
    for (int number = 1;
         tries_s.size() < 3 || (tries_s.size() < 15 && std::reduce(tries_s.begin(), tries_s.end()) < 0.05);) {
        ViewRecipes views;
        for (int index = 0; index < request.count; ++index) {
            views.push_back({.frame_key = hash_of(request.views == Cutting::plain ? index : 0),
                             .render_frame = [&frames, index] { return frames[index % frames.size()]; },
                             .number = request.views == Cutting::crops ? number++ : 0,
                             .style = style_});
        }
        const Stopwatch stopwatch;
        ask(*encoder_, views, probe, request.views != Cutting::of_one_frame);
        tries_s.push_back(stopwatch.seconds(std::min(request.count, encoder_->lanes())));
    }
    std::ranges::sort(tries_s);
    return tries_s[tries_s.size() / 2];
}

double Prices::time(const Request& request) {
    if (times_s_.contains(request)) return times_s_.at(request);
    auto key = hash_of(encoder_->model().encoding_key(), thread_count(), request.depth, request.count, request.views,
                       request.has_large_frames);
    if (request.views == Cutting::crops) key = hash_of(key, style_.min_area, style_.augment);
    return times_s_[request] = std::stod(cached("prices", key, [&] { return std::format("{}", measure(request)); }));
}

/// For plain views of a small frame. Long requests are timed on two rounds of full batches.
double Prices::tower_s(int views, int depth) {
    const int most = 2 * encoder_->lanes() * encoder_->batch_size();
    const std::set sizes{1, views_at_once(), most / 2, most};
    if (views >= most) return time({depth, most}) * views / most;
    const auto above = sizes.lower_bound(views);
    if (*above == views) return time({depth, views});
    const int below = *std::prev(above);
    return std::lerp(time({depth, below}), time({depth, *above}),
                     static_cast<double>(views - below) / (*above - below));
}

/// What these views add to that, when all lanes are busy. It grows evenly with the size of their frames.
double Prices::cutting_s(Cutting views, int count, double megapixels) {
    if (count == 0) return 0;
    // A slow tower would only add noise. A fast one shows what it costs to hand it a frame at a time.
    const int blocks = encoder_->model().architecture().vision.blocks;
    const int depth = time({blocks, 1}) < 0.005 ? blocks : 0;
    const int timed = std::max(encoder_->lanes() * encoder_->batch_size(), 16);
    const double small = small_side_px() * small_side_px() / 1e6;
    const double largeness = ((megapixels / count) - small) / ((large_width_px * large_height_px / 1e6) - small);
    const double small_s = time({depth, timed, views});
    const double large_s = std::max(time({depth, timed, views, true}), small_s);
    return (std::lerp(small_s, large_s, largeness) - time({depth, timed})) * count / timed;
}

double Prices::seconds(const Work& work) {
    // A round with idle lanes, or a padded batch, takes as long as a full one.
    const int filled = (work.views + views_at_once() - 1) / views_at_once() * views_at_once();
    const double cutting = cutting_s(Cutting::plain, work.views - work.crops, work.plain_megapixels) +
                           cutting_s(Cutting::crops, work.crops, work.crop_megapixels);
    return std::max(tower_s(work.views > views_at_once() ? filled : work.views, work.depth) +
                        (encoder_->pads_batches() ? cutting : cutting * filled / work.views),
                    0.0);
}

}  // namespace bracket
