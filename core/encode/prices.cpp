#include "core/encode/prices.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <format>
#include <fstream>
#include <numeric>
#include <set>

#include "core/encode/view_cache.hpp"
#include "core/store/parallel.hpp"
#include "core/store/progress.hpp"

namespace bracket {
namespace {

constexpr int large_width_px = 1600;
constexpr int large_height_px = 1200;

}  // namespace

int Prices::views_at_once() const { return encoder_->pads_batches() ? encoder_->batch_size() : encoder_->lanes(); }
int Prices::small_side_px() const { return encoder_->model().architecture().preprocessing.side_px * 5 / 4; }

/// The median of three tries, or of more if they are quick. Each try has other crops.
double Prices::measure(const Request& request) {
    tell("note: timing the encoder, once for this model and device");
    const auto& model = encoder_->model().architecture();
    const auto probe =
        request.depth == model.vision.blocks ? Probe::features() : Probe::moments({.layers = {request.depth}});
    const Image frame(request.has_large_frame ? cv::Size(large_width_px, large_height_px)
                                              : cv::Size(small_side_px(), small_side_px()),
                      cv::Vec3b(90, 120, 150));
    // Plain views are each of another frame, which a card must be sent.
    std::array frames{frame, request.has_crops ? frame : frame.clone()};
    ViewRecipe view{.render_frame =
                        [&] {
                            std::swap(frames[0], frames[1]);
                            return frames[0];
                        },
                    .style = style_};
    std::vector<double> tries_s;
    while (tries_s.size() < 3 || (tries_s.size() < 15 && std::reduce(tries_s.begin(), tries_s.end()) < 0.05)) {
        std::vector<Encoder::Cut> cuts;
        while (std::ssize(cuts) < request.views) {
            view.number += request.has_crops ? 1 : 0;
            cuts.push_back(view.cut(model.preprocessing));
        }
        const Stopwatch stopwatch;
        for (auto& answer : encoder_->submit(probe, std::move(cuts))) answer.get();
        tries_s.push_back(stopwatch.seconds(std::min(request.views, encoder_->lanes())));
    }
    std::ranges::sort(tries_s);
    return tries_s[tries_s.size() / 2];
}

double Prices::time(const Request& request) {
    if (times_s_.contains(request)) return times_s_.at(request);
    auto key = hash_of(encoder_->model().encoding_key(), thread_count(), request.depth, request.views,
                       request.has_large_frame);
    if (request.has_crops) key = hash_of(key, style_.min_area, style_.augment);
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
double Prices::cutting_s(bool has_crops, int views, double megapixels) {
    if (views == 0) return 0;
    const int timed = std::max(encoder_->lanes() * encoder_->batch_size(), 16);
    const double small = small_side_px() * small_side_px() / 1e6;
    const double largeness = ((megapixels / views) - small) / ((large_width_px * large_height_px / 1e6) - small);
    const double small_s = time({0, timed, has_crops});
    const double large_s = std::max(time({0, timed, has_crops, true}), small_s);
    return (std::lerp(small_s, large_s, largeness) - time({0, timed})) * views / timed;
}

double Prices::seconds(const Work& work) {
    // A round with idle lanes, or a padded batch, takes as long as a full one.
    const int filled = (work.views + views_at_once() - 1) / views_at_once() * views_at_once();
    const double cutting = cutting_s(false, work.views - work.crops, work.plain_megapixels) +
                           cutting_s(true, work.crops, work.crop_megapixels);
    return std::max(tower_s(work.views > views_at_once() ? filled : work.views, work.depth) +
                        (encoder_->pads_batches() ? cutting : cutting * filled / work.views),
                    0.0);
}

double Stopwatch::waited_s() {
    double total_s = 0;
    std::error_code absent;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", absent)) {
        double running_ns = 0;
        double waiting_ns = 0;
        std::ifstream(thread.path() / "schedstat") >> running_ns >> waiting_ns;
        total_s += waiting_ns / 1e9;
    }
    return total_s;
}

double Stopwatch::now_s() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double Stopwatch::seconds(int busy_threads) const {
    const double elapsed_s = now_s() - start_s_;
    return std::max(elapsed_s - ((waited_s() - waited_at_start_s_) / busy_threads), 0.0);
}

}  // namespace bracket
