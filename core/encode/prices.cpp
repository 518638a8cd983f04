#include "core/encode/prices.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <set>

#include "core/encode/view_cache.hpp"
#include "core/store/progress.hpp"

namespace bracket {
namespace {

/// The best of three, since other programs only ever add time.
double time_request(Encoder& encoder, const std::shared_ptr<const Probe>& probe, int views, Augment augment) {
    const Image typical_frame(375, 500, cv::Vec3b(90, 120, 150));
    double best_s = std::numeric_limits<double>::infinity();
    for (int attempt = 0; attempt < 3; ++attempt) {
        std::vector<Encoder::Cut> cuts;
        for (ViewRecipe view{.render_frame = [&] { return Image(typical_frame); }, .style = {.augment = augment}};
             view.number < views; ++view.number) {
            cuts.push_back(view.cut(encoder.model().architecture().preprocessing));
        }
        const auto start = std::chrono::steady_clock::now();
        for (auto& answer : encoder.submit(probe, std::move(cuts))) answer.get();
        best_s = std::min(best_s, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best_s;
}

}  // namespace

std::vector<Prices::Sample> Prices::measure(Encoder& encoder, Augment augment) {
    tell("Timing the encoder, once for this model and device");
    const int at_once = encoder.pads_batches() ? encoder.batch_size() : encoder.lanes();
    const int all_lanes_full = encoder.lanes() * encoder.batch_size();
    std::vector<Sample> samples;
    for (const int views : std::set{1, at_once, all_lanes_full, 2 * all_lanes_full}) {
        samples.push_back({.views = views,
                           .one_block_s = time_request(encoder, Probe::moments({.layers = {1}}), views, augment),
                           .all_blocks_s = time_request(encoder, Probe::features(), views, augment)});
    }
    return samples;
}

Prices::Prices(Encoder& encoder, Augment augment)
    : blocks_(encoder.model().architecture().vision.blocks),
      views_at_once_(encoder.pads_batches() ? encoder.batch_size() : encoder.lanes()) {
    const auto stored = cached("prices", hash_of(encoder.model().encoding_key(), encoder.lanes(), augment), [&] {
        nlohmann::json rows;
        for (const auto& sample : measure(encoder, augment))
            rows.push_back({sample.views, sample.one_block_s, sample.all_blocks_s});
        return rows.dump();
    });
    for (const auto& row : nlohmann::json::parse(stored)) samples_.push_back({row.at(0), row.at(1), row.at(2)});
}

double Prices::seconds(int views, int depth) const {
    // A round with idle lanes, or a padded batch, takes as long as a full one.
    if (views > views_at_once_) views = (views + views_at_once_ - 1) / views_at_once_ * views_at_once_;
    const double depth_share = blocks_ > 1 ? (std::max(depth, 1) - 1.0) / (blocks_ - 1) : 1;
    const auto at_depth = [&](const Sample& sample) {
        return std::lerp(sample.one_block_s, sample.all_blocks_s, depth_share);
    };
    const auto above = std::ranges::lower_bound(samples_, views, {}, &Sample::views);
    if (above == samples_.begin()) return at_depth(*above);
    const auto& below = *(above - 1);
    if (above == samples_.end()) return at_depth(below) * views / below.views;
    return std::lerp(at_depth(below), at_depth(*above),
                     static_cast<double>(views - below.views) / (above->views - below.views));
}

}  // namespace bracket
