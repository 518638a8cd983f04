#pragma once

#include "core/run/ledger.hpp"
#include "core/run/stage.hpp"

namespace bracket {

/// The Episode that one method's plugins are given.
class MethodEpisode : public Episode {
public:
    using StateSource = std::function<Tensors&()>;

    MethodEpisode(const Plan& plan, const Run& run, Stage& stage, StateSource state);

    /// Runs the policy and then the predictor, and checks what they return. Throws PluginFailure, which names `where`.
    Outcome play(std::string_view where);

    using Episode::shoot;
    using Episode::shoot_auto;
    [[nodiscard]] const std::vector<Exposure>& candidates() const override { return candidates_; }
    Frame shoot(const Exposure& exposure) override;
    Frame shoot_auto(Metering metering, double compensation_stops) override;
    Tensor pixels(const Frame& frame) override;
    Frame compose(const Tensor& pixels) override;
    [[nodiscard]] int view_count() const override { return run_->method->view_count; }
    Tensor features(const Views& views, const Prompts& visual_prompts) override;
    [[nodiscard]] const Head& head() const override { return run_->task->head(); }
    std::vector<Moments> moments(const std::vector<Views>& groups, const Taps& taps) override;
    Tensor distances(const std::vector<Views>& groups, const Source& source) override;
    ForwardPass forward(const Views& views, const Tuning& tuning, const std::vector<int>& layers) override;
    Tensor class_features(const Prompts& text_prompts) override;
    Tensors& state() override;
    Tensor uniform(std::string_view purpose, int count) override;
    void log(const std::string& name, double value) override;

private:
    struct Picture {
        ViewRecipe plain_view;
        int exposure_number = 0;
    };

    Outcome survey();
    Frame add_shot(const Roll::Entry& entry, int exposure_number);
    [[nodiscard]] const Picture& picture(const Frame& frame) const;
    ViewRecipes recipes(const Views& views);
    std::vector<ViewRecipes> recipes(const std::vector<Views>& groups);
    void charge(const ViewRecipes& views, const Probe& probe);
    void charge(const std::vector<ViewRecipes>& groups, const Probe& probe);
    void note_gradient_work();
    void check_state() const;

    const Plan* plan_;
    const Run* run_;
    Stage* stage_;
    StateSource wait_for_state_;
    Tensors* state_ = nullptr;
    std::vector<Exposure> candidates_;
    Roll roll_;
    std::vector<Picture> pictures_;
    std::map<std::string, double> logged_;
    Ledger ledger_;
};

}  // namespace bracket
