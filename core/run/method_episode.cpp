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

/// Two recorded shots can be the same file, such as all black. The cache may know that, but a method would not.
Hash as_charged(const ViewRecipe& view) { return hash_of(view.key(), view.frame_random.key()); }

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
      candidates_(run.method->budget.choose(stage.offered(), stage.random().at("candidates"))),
      roll_(stage.roll()) {}

Outcome MethodEpisode::play(std::string_view where) {
    if (run_->is_survey) return survey();
    const auto& policy = run_->plugins.front();
    const auto& predictor = run_->plugins.back();
    Frames frames;
    std::vector<int> kept;
    call_plugin(policy.source, where, [&] {
        frames = policy.policy()->capture(*this);
        check_state();
        require(!frames.empty(), "it kept no frame");
        for (const auto& frame : frames) kept.push_back(picture(frame).exposure_number);
    });
    Prediction prediction;
    call_plugin(predictor.source, where, [&] {
        prediction = predictor.predictor()->predict(*this, frames);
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

Outcome MethodEpisode::survey() {
    Outcome outcome{.by_exposure = std::vector(plan_->dataset.exposures.size(), -1)};
    const auto frames = shoot(stage_->offered());
    if (frames.empty()) return outcome;
    const auto predicted = encode(frames).logits.argmax(1);
    for (std::int64_t index = 0; index < std::ssize(frames); ++index)
        outcome.by_exposure[picture(frames[index]).exposure_number - 1] = predicted[index].item<int>();
    return outcome;
}

Frame MethodEpisode::add_shot(const Roll::Entry& entry, int exposure_number) {
    const auto render = [this, shot = entry.shot] {
        const Ledger::Pause pause(ledger_);
        return stage_->render(shot);
    };
    pictures_.push_back({.plain_view = {.frame_key = stage_->camera().key(entry.shot),
                                        .render_frame = render,
                                        .frame_random = entry.views},
                         .exposure_number = exposure_number});
    ledger_.charge_shot(entry.shot.exposure.shutter_s);
    return {.index = static_cast<int>(pictures_.size()) - 1, .exposure = entry.shot.exposure};
}

Frame MethodEpisode::shoot(const Exposure& exposure) {
    stage_->camera().check(exposure);
    return add_shot(roll_.next(exposure), plan_->dataset.number_of(exposure));
}

Frame MethodEpisode::shoot_auto(Metering metering, double compensation_stops) {
    require(std::abs(compensation_stops) <= 20, "exposure compensation goes up to 20 stops either way");
    const Ledger::Pause pause(ledger_);
    stage_->camera().check_auto(metering, compensation_stops);
    auto entry = roll_.next(metering);
    entry.shot.exposure = stage_->meter(metering, compensation_stops, entry.shot.take);
    return add_shot(entry, 0);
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
        ledger_.count_view(as_charged(recipe));
    }
    return all;
}

void MethodEpisode::charge(const ViewRecipes& views, const Probe& probe) {
    Work work{.depth = probe.request.depth(plan_->model->architecture().vision)};
    for (const auto& view : views) {
        ++work.views;
        work.crops += view.number > 0 ? 1 : 0;
        (view.number > 0 ? work.crop_megapixels : work.plain_megapixels) += stage_->megapixels(view);
    }
    ledger_.charge_encoder(work);
}

Tensor MethodEpisode::features(const Views& views, const Prompts& visual_prompts) {
    const Ledger::Pause pause(ledger_);
    const auto probe = Probe::features(visual_prompts);
    auto wanted = recipes(views);
    auto answer = stage_->cache().features(wanted, probe);
    std::erase_if(wanted, [&](const ViewRecipe& view) {
        return !ledger_.is_new_question(hash_of(probe->key, as_charged(view)));
    });
    charge(wanted, *probe);
    return answer;
}

std::vector<ViewRecipes> MethodEpisode::recipes(const std::vector<Views>& groups) {
    std::vector<ViewRecipes> all(groups.size());
    std::ranges::transform(groups, all.begin(), [&](const Views& group) { return recipes(group); });
    return all;
}

void MethodEpisode::charge(const std::vector<ViewRecipes>& groups, const Probe& probe) {
    ViewRecipes new_views;
    for (const auto& group : groups) {
        auto question = probe.key;
        for (const auto& view : group) question = hash_of(question, as_charged(view));
        if (ledger_.is_new_question(question)) new_views.insert(new_views.end(), group.begin(), group.end());
    }
    charge(new_views, probe);
}

std::vector<Moments> MethodEpisode::moments(const std::vector<Views>& groups, const Taps& taps) {
    const Ledger::Pause pause(ledger_);
    const auto probe = Probe::moments(taps);
    const auto wanted = recipes(groups);
    auto answer = stage_->cache().moments(wanted, probe);
    charge(wanted, *probe);
    return answer;
}

Tensor MethodEpisode::distances(const std::vector<Views>& groups, const Source& source) {
    if (source.taps.pooling == Pooling::pooled) return Episode::distances(groups, source);
    // Moments per token are too large to cache, so the distances are cached in their place.
    const Ledger::Pause pause(ledger_);
    const auto probe = Probe::moments(source.taps);
    const auto wanted = recipes(groups);
    charge(wanted, *probe);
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
