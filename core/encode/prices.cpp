#include "core/encode/prices.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <numeric>
#include <set>

#include "core/encode/view_cache.hpp"
#include "core/store/progress.hpp"

namespace bracket {
namespace {

constexpr int large_width_px = 1600;
constexpr int large_height_px = 1200;

struct Request {
    std::shared_ptr<const Probe> probe;
    int views = 0;
    Image frame;
    std::optional<ViewStyle> crops;  ///< or else plain views
};

/// The median of three tries, or of more if they are quick. Each try has other crops.
double time_request(Encoder& encoder, const Request& request) {
    std::vector<double> tries_s;
    ViewRecipe view{.render_frame = [&] { return request.frame; }, .style = request.crops.value_or(ViewStyle{})};
    while (tries_s.size() < 3 || (tries_s.size() < 15 && std::reduce(tries_s.begin(), tries_s.end()) < 0.05)) {
        std::vector<Encoder::Cut> cuts;
        while (std::ssize(cuts) < request.views) {
            view.number += request.crops ? 1 : 0;
            cuts.push_back(view.cut(encoder.model().architecture().preprocessing));
        }
        const Stopwatch stopwatch;
        for (auto& answer : encoder.submit(request.probe, std::move(cuts))) answer.get();
        tries_s.push_back(stopwatch.seconds(std::min(request.views, encoder.lanes())));
    }
    std::ranges::sort(tries_s);
    return tries_s[tries_s.size() / 2];
}

std::vector<double> remembered(const Hash& key, const std::function<std::vector<double>()>& measure) {
    return nlohmann::json::parse(cached("prices", key, [&] { return nlohmann::json(measure()).dump(); }));
}

}  // namespace

Prices::Prices(Encoder& encoder, const ViewStyle& style)
    : blocks_(encoder.model().architecture().vision.blocks),
      views_at_once_(encoder.pads_batches() ? encoder.batch_size() : encoder.lanes()) {
    const int all_lanes_full = encoder.lanes() * encoder.batch_size();
    std::ranges::copy(std::set{1, views_at_once_, all_lanes_full}, std::back_inserter(sizes_));
    const int side_px = encoder.model().architecture().preprocessing.side_px;
    const auto frame = [](int height, int width) { return Image(height, width, cv::Vec3b(90, 120, 150)); };
    const auto small = frame(side_px * 5 / 4, side_px * 5 / 4);
    small_megapixels_ = static_cast<double>(small.total()) / 1e6;

    const auto key = hash_of(encoder.model().encoding_key(), encoder.lanes());
    const auto for_each_size = [&](const std::shared_ptr<const Probe>& probe) {
        return remembered(hash_of(key, probe->key), [&] {
            tell("note: timing the encoder, once for this model and device");
            std::vector<double> seconds;
            for (const int views : sizes_) seconds.push_back(time_request(encoder, {probe, views, small}));
            return seconds;
        });
    };
    one_block_s_ = for_each_size(Probe::moments({.layers = {1}}));
    all_blocks_s_ = for_each_size(Probe::features());

    const auto cutting_s = remembered(hash_of(key, style.min_area, style.augment), [&] {
        const int views = std::max(all_lanes_full, 16);
        std::vector<double> each_s;
        for (const auto& crops : {std::optional<ViewStyle>(), std::optional(style)}) {
            for (const auto& source : {small, frame(large_height_px, large_width_px)})
                each_s.push_back(time_request(encoder, {Probe::moments({.layers = {0}}), views, source, crops}) /
                                 views);
        }
        return each_s;
    });
    const double span_megapixels = (large_width_px * large_height_px / 1e6) - small_megapixels_;
    crop_s_ = cutting_s.at(2) - cutting_s.at(0);
    plain_s_per_megapixel_ = std::max(cutting_s.at(1) - cutting_s.at(0), 0.0) / span_megapixels;
    crop_s_per_megapixel_ = std::max(cutting_s.at(3) - cutting_s.at(2), 0.0) / span_megapixels;
}

double Prices::tower_s(int views, int depth) const {
    const double depth_share = blocks_ > 1 ? (std::max(depth, 1) - 1.0) / (blocks_ - 1) : 1;
    const auto at_size = [&](std::size_t index) {
        return std::lerp(one_block_s_[index], all_blocks_s_[index], depth_share);
    };
    const std::size_t above = std::ranges::lower_bound(sizes_, views) - sizes_.begin();
    if (above == 0) return at_size(0);
    if (above == sizes_.size()) return at_size(above - 1) * views / sizes_.back();
    return std::lerp(at_size(above - 1), at_size(above),
                     static_cast<double>(views - sizes_[above - 1]) / (sizes_[above] - sizes_[above - 1]));
}

double Prices::seconds(const Work& work) const {
    // A round with idle lanes, or a padded batch, takes as long as a full one.
    const int filled = (work.views + views_at_once_ - 1) / views_at_once_ * views_at_once_;
    const double cutting_s =
        (crop_s_ * work.crops) +
        (plain_s_per_megapixel_ * (work.plain_megapixels - (small_megapixels_ * (work.views - work.crops)))) +
        (crop_s_per_megapixel_ * (work.crop_megapixels - (small_megapixels_ * work.crops)));
    return std::max(
        tower_s(work.views > views_at_once_ ? filled : work.views, work.depth) + (cutting_s * filled / work.views),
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
