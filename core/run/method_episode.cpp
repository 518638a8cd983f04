#include "core/run/method_episode.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>

#include <algorithm>
#include <cmath>
#include <format>

#include "core/model/safetensors.hpp"
#include "core/plugin/guard.hpp"
#include "core/run/uniform.hpp"

namespace bracket {
namespace {

void require(bool condition, const char* problem) {
    if (!condition) throw std::invalid_argument(problem);
}

void check_prediction(const Prediction& prediction, std::int64_t classes) {
    const auto& scores = prediction.scores;
    if (!scores.defined() || scores.dim() != 1 || scores.size(0) != classes) {
        throw std::invalid_argument(std::format("its scores have the shape {}, not [{}]",
                                                scores.defined() ? c10::str(scores.sizes()) : "[]", classes));
    }
    // The maximum of anything with a NaN is NaN. Minus infinity is a fair score for a class that is ruled out.
    require(std::isfinite(scores.max().item<double>()), "its scores are NaN or infinite");
    require(std::isfinite(prediction.confidence), "its confidence is NaN or infinite");
}

}  // namespace

MethodEpisode::MethodEpisode(const Plan& plan, const Run& run, Stage& stage, StateSource state)
    : plan_(&plan),
      run_(&run),
      stage_(&stage),
      wait_for_state_(std::move(state)),
      candidates_(run.method->budget.choose(plan.dataset.exposures, stage.random().at("candidates"))) {}

Outcome MethodEpisode::play(std::string_view where) {
    const auto& method = *run_->method;
    Frames frames;
    std::vector<int> kept;
    call_plugin(method.policy().source, where, [&] {
        frames = method.policy().policy()->capture(*this);
        check_state();
        require(!frames.empty(), "it kept no frame");
        for (const auto& frame : frames) kept.push_back(picture(frame).exposure_number);
    });
    Prediction prediction;
    call_plugin(method.predictor().source, where, [&] {
        prediction = method.predictor().predictor()->predict(*this, frames);
        check_prediction(prediction, head().class_features.size(0));
        check_state();
    });
    auto outcome = ledger_.costs();
    outcome.predicted = prediction.scores.argmax().item<int>();
    outcome.confidence = prediction.confidence;
    outcome.kept = std::move(kept);
    outcome.logged = logged_;
    return outcome;
}

Frame MethodEpisode::add_shot(const Exposure& exposure, const Random& kind, int exposure_number) {
    const auto random = kind.at(shots_of_a_kind_[kind.key()]++);
    const Shot shot{.exposure = exposure, .noise = random.at("noise")};
    const auto render = [this, shot] {
        const Ledger::Pause pause(ledger_);
        return stage_->render(shot);
    };
    pictures_.push_back({.plain_view = {.frame_key = stage_->camera().key(shot),
                                        .render_frame = render,
                                        .frame_random = random.at("views")},
                         .exposure_number = exposure_number});
    ledger_.charge_shot(exposure.shutter_s);
    return {.index = static_cast<int>(pictures_.size()) - 1, .exposure = exposure};
}

Frame MethodEpisode::shoot(const Exposure& exposure) {
    stage_->camera().check(exposure);
    const auto& all = plan_->dataset.exposures;
    const auto listed = std::ranges::find(all, exposure);
    return add_shot(exposure, stage_->random().at("manual").at(exposure),
                    listed == all.end() ? 0 : static_cast<int>(listed - all.begin()) + 1);
}

Frame MethodEpisode::shoot_auto(Metering metering, double compensation_stops) {
    require(std::abs(compensation_stops) <= 20, "exposure compensation goes up to 20 stops either way");
    const Ledger::Pause pause(ledger_);
    return add_shot(stage_->meter(metering, compensation_stops),
                    stage_->random().at("auto").at(static_cast<int>(metering)), 0);
}

const MethodEpisode::Picture& MethodEpisode::picture(const Frame& frame) const {
    require(frame.index >= 0 && frame.index < std::ssize(pictures_), "it used a frame that is not from this episode");
    return pictures_[frame.index];
}

Tensor MethodEpisode::pixels(const Frame& frame) {
    const auto image = picture(frame).plain_view.render_frame();
    auto bytes = at::empty({image.rows, image.cols, 3}, at::kByte);
    image.copyTo(cv::Mat(image.size(), CV_8UC3, bytes.data_ptr()));
    return bytes;
}

Frame MethodEpisode::compose(const Tensor& pixels) {
    require(pixels.defined() && pixels.scalar_type() == at::kByte && pixels.dim() == 3 && pixels.size(2) == 3 &&
                pixels.numel() > 0,
            "compose() takes bytes of the shape [height, width, 3]");
    const auto dense = pixels.contiguous();
    const Image image =
        cv::Mat(static_cast<int>(dense.size(0)), static_cast<int>(dense.size(1)), CV_8UC3, dense.data_ptr()).clone();
    const auto key = hash_tensors({dense});
    pictures_.push_back({.plain_view = {.frame_key = key,
                                        .render_frame = [image] { return Image(image); },
                                        .frame_random = stage_->random().at("composed").at(key.low)}});
    return {.index = static_cast<int>(pictures_.size()) - 1};
}

ViewRecipes MethodEpisode::recipes(const Views& views) {
    require(!views.empty(), "it asked about no views");
    ViewRecipes all;
    for (const auto& [frame, number] : views) {
        auto& recipe = all.emplace_back(picture(frame).plain_view);
        recipe.number = number;
        recipe.style = run_->method->view_style;
        ledger_.count_view(recipe.key());
    }
    return all;
}

Tensor MethodEpisode::features(const Views& views, const Prompts& visual_prompts) {
    const Ledger::Pause pause(ledger_);
    const auto probe = Probe::features(visual_prompts);
    const auto wanted = recipes(views);
    int new_views = 0;
    for (const auto& view : wanted) new_views += ledger_.is_new_question(hash_of(probe->key, view.key())) ? 1 : 0;
    ledger_.charge_encoder(new_views, plan_->model->shape().blocks);
    return stage_->cache().features(wanted, probe);
}

std::vector<ViewRecipes> MethodEpisode::charge_moments(const std::vector<Views>& groups, const Probe& probe) {
    std::vector<ViewRecipes> wanted;
    int new_views = 0;
    for (const auto& group : groups) {
        wanted.push_back(recipes(group));
        if (ledger_.is_new_question(stage_->cache().key(wanted.back(), probe)))
            new_views += static_cast<int>(group.size());
    }
    ledger_.charge_encoder(new_views, probe.request.depth(plan_->model->architecture().vision));
    return wanted;
}

std::vector<Moments> MethodEpisode::moments(const std::vector<Views>& groups, const Taps& taps) {
    const Ledger::Pause pause(ledger_);
    const auto probe = Probe::moments(taps);
    return stage_->cache().moments(charge_moments(groups, *probe), probe);
}

Tensor MethodEpisode::distances(const std::vector<Views>& groups, const Source& source) {
    if (source.taps.pooling == Pooling::pooled) return Episode::distances(groups, source);
    // Moments per token are too large to cache, so the distances are cached in their place.
    const Ledger::Pause pause(ledger_);
    const auto probe = Probe::moments(source.taps);
    const auto wanted = charge_moments(groups, *probe);
    const auto source_key = hash_tensors({source.moments.mean, source.moments.variance});
    std::string rows;
    for (std::size_t group = 0; group < groups.size(); ++group) {
        rows += stage_->shelf().find_or_make(hash_of(stage_->cache().key(wanted[group], *probe), source_key),
                                             [&] { return to_bytes(Episode::distances({groups[group]}, source)); });
    }
    return from_bytes(rows, {std::ssize(groups), std::ssize(source.taps.layers)}, at::kFloat);
}

void MethodEpisode::note_gradient_work() {
    // On a card, passes with gradients overlap other episodes' work, and this thread's clock does not see them.
    if (plan_->model->backend().device.is_cuda()) ledger_.mark_time_unknown();
}

ForwardPass MethodEpisode::forward(const Views& views, const Tuning& tuning, const std::vector<int>& layers) {
    note_gradient_work();
    std::vector<Tensor> inputs;
    for (const auto& recipe : recipes(views))
        inputs.push_back(recipe.cut(plan_->model->architecture().preprocessing)());
    return plan_->model->forward(at::stack(inputs), tuning, layers);
}

Tensor MethodEpisode::class_features(const Prompts& text_prompts) {
    note_gradient_work();
    return run_->task->class_features(text_prompts);
}

Tensors& MethodEpisode::state() {
    if (state_ == nullptr) state_ = &wait_for_state_();
    return *state_;
}

void MethodEpisode::check_state() const {
    if (state_ == nullptr) return;
    for (const auto& [name, tensor] : *state_) {
        if (tensor.defined() && !can_be_saved(name, tensor))
            throw std::invalid_argument(
                std::format("its state '{}' is not a dense, real tensor that can be saved", name));
    }
}

Tensor MethodEpisode::uniform(std::string_view purpose, int count) {
    return uniform_tensor(stage_->random().at("plugin").at(purpose), count);
}

void MethodEpisode::log(const std::string& name, double value) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
    };
    require(!name.empty() && std::ranges::all_of(name, is_plain), "a logged name has only letters, digits, - and _");
    logged_[name] = value;
}

}  // namespace bracket
