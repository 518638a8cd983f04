#include "core/encode/view_cache.hpp"

#include <ATen/ops/stack.h>

#include <set>

#include "core/model/safetensors.hpp"

namespace bracket {
namespace {

Moments total(std::vector<std::future<Tensor>> answers) {
    MomentSum sum;
    for (auto& answer : answers) sum.add(answer.get());
    return sum.total();
}

}  // namespace

Hash ViewRecipe::key() const {
    return number == 0 ? frame_key
                       : hash_of(frame_key, frame_random.key(), number, style.flip, style.min_area, style.augment);
}

Encoder::Cut ViewRecipe::cut(const Preprocessing& steps) const {
    return {render_frame(), number, style, frame_random, steps};
}

Hash ViewCache::key(const ViewRecipes& views, const Probe& probe) const {
    auto key = hash_of(encoder_->model().encoding_key(), probe.key);
    for (const auto& view : views) key = hash_of(key, view.key());
    return key;
}

std::vector<std::future<Tensor>> ViewCache::submit(const ViewRecipes& views,
                                                   const std::shared_ptr<const Probe>& probe) {
    // A frame's views go to the encoder together, and it works on them while the next frame is rendered.
    std::vector<std::future<Tensor>> answers;
    std::vector<Encoder::Cut> cuts;
    for (auto view = views.begin(); view != views.end(); ++view) {
        cuts.push_back(view->cut(encoder_->model().architecture().preprocessing));
        if (view + 1 != views.end() && (view + 1)->frame_key == view->frame_key) continue;
        for (auto& answer : encoder_->submit(probe, std::exchange(cuts, {}))) answers.push_back(std::move(answer));
        constexpr std::size_t too_large_to_queue_px = 4'000'000;
        if (view->render_frame().total() > too_large_to_queue_px) answers.back().wait();
    }
    return answers;
}

Tensor ViewCache::features(const ViewRecipes& views, const std::shared_ptr<const Probe>& probe) {
    const auto shelf_for = [&](const ViewRecipe& view) { return view.number == 0 ? plain_shelf_ : shelf_; };
    std::vector<Hash> keys;
    std::set<Hash> asked;
    ViewRecipes missing;
    for (const auto& view : views) {
        keys.push_back(key({view}, *probe));
        if (shelf_for(view)->find(keys.back()) == nullptr && asked.insert(keys.back()).second) missing.push_back(view);
    }
    auto answers = submit(missing, probe);
    for (std::size_t index = 0; index < missing.size(); ++index)
        shelf_for(missing[index])->put(key({missing[index]}, *probe), to_bytes(answers[index].get()));

    std::string rows;
    for (std::size_t index = 0; index < views.size(); ++index) rows += *shelf_for(views[index])->find(keys[index]);
    return from_bytes(rows, {std::ssize(views), encoder_->model().architecture().feature_size},
                      encoder_->feature_type())
        .to(at::kFloat);
}

std::vector<Moments> ViewCache::moments(const std::vector<ViewRecipes>& groups,
                                        const std::shared_ptr<const Probe>& probe) {
    std::vector<Moments> all;
    all.reserve(groups.size());
    if (probe->pooling == Pooling::per_token) {
        for (const auto& group : groups) all.push_back(total(submit(group, probe)));
        return all;
    }
    std::map<Hash, std::vector<std::future<Tensor>>> pending;
    for (const auto& group : groups) {
        const auto group_key = key(group, *probe);
        if (shelf_->find(group_key) == nullptr && !pending.contains(group_key))
            pending[group_key] = submit(group, probe);
    }
    for (auto& [group_key, answers] : pending) {
        const auto [mean, variance] = total(std::move(answers));
        shelf_->put(group_key, to_bytes(at::stack({mean, variance})));
    }
    for (const auto& group : groups) {
        const auto stacked = from_bytes(
            *shelf_->find(key(group, *probe)),
            {2, std::ssize(probe->request.layers), encoder_->model().architecture().vision.width}, at::kFloat);
        all.push_back({.mean = stacked[0], .variance = stacked[1]});
    }
    return all;
}

}  // namespace bracket
