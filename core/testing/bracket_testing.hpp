#pragma once

#include <bracket.hpp>

#include <filesystem>
#include <functional>
#include <memory>

// For a plugin's unit tests: an episode with no camera and no model, whose answers the test makes up.
namespace bracket {

class BRACKET_API FakeEpisode : public Episode {
public:
    /// With the default head, a view's features are its logits.
    explicit FakeEpisode(int classes = 3);

    // What the plugin is given. Change any of it.
    std::vector<Exposure> exposures;  ///< the candidates: the 27 of ImageNet-ES
    Exposure metered{.iso = 3200, .shutter_s = 1.0 / 60, .f_number = 4};
    int views_per_frame = 4;
    Head model_head;
    ModelShape model_shape;
    Tensors model_weights;
    /// By default a plain grey that brightens with the exposure, and is mid-grey at ISO·t/N² = 0.25.
    std::function<Tensor(const Frame&)> pixels_of;
    /// One row. By default class 0 is ahead, and more so the nearer the frame is to mid-grey.
    std::function<Tensor(const View&)> features_of;
    /// By default zeros. With no views, it is asked for the source's moments.
    std::function<Moments(const Views&, const Taps&)> moments_of;
    /// By default `features_of` and the head's class features, which have no gradients.
    std::function<ForwardPass(const Views&, const Tuning&, const std::vector<int>& layers)> forward_of;
    std::function<Tensor(const Prompts&)> class_features_of;

    // What the plugin did.
    std::vector<Exposure> shots;
    Views encoded;
    std::map<std::string, double> logged;
    Tensors traced;

    /// Moves on to the next episode of the stream: the state stays, and the record of what the plugin did is cleared.
    void next();

    using Episode::shoot;
    using Episode::shoot_auto;
    [[nodiscard]] const std::vector<Exposure>& candidates() const override { return exposures; }
    Frame shoot(const Exposure& exposure) override;
    Frame shoot_auto(Metering metering, double compensation_stops) override;
    Tensor pixels(const Frame& frame) override;
    Frame compose(const Tensor& pixels) override;
    [[nodiscard]] int view_count() const override { return views_per_frame; }
    Tensor features(const Views& views, const Prompts& visual_prompts) override;
    [[nodiscard]] const Head& head() const override { return model_head; }
    std::vector<Moments> moments(const std::vector<Views>& groups, const Taps& taps) override;
    ForwardPass forward(const Views& views, const Tuning& tuning, const std::vector<int>& layers) override;
    Tensor class_features(const Prompts& text_prompts) override;
    Tensors& state() override { return state_; }
    Tensor uniform(std::string_view purpose, int count) override;
    void log(const std::string& name, double value) override { logged[name] = value; }
    void trace(const std::string& name, const Tensor& value) override { traced[name] = value.detach().clone(); }

private:
    int episode_number_ = 0;
    int frame_count_ = 0;
    std::map<int, Tensor> composed_;
    Tensors state_;
};

/// A plugin that has been loaded from its library, given parameters such as "keep = 0.5", and prepared for a fake
/// episode's model and exposures.
class BRACKET_API LoadedPlugin {
public:
    LoadedPlugin(const std::filesystem::path& library, FakeEpisode& episode,
                 const std::vector<std::string>& parameters = {});

    /// Each throws if the plugin is not of that kind.
    Frames capture(Episode& episode) const;
    Prediction predict(Episode& episode, const Frames& frames) const;

private:
    std::shared_ptr<Plugin> plugin_;
};

/// Enough of a test framework for a plugin's test.cpp: prints each failure, and gives main() its exit code.
class BRACKET_API Checks {
public:
    void that(bool holds, std::string_view claim);
    [[nodiscard]] int exit_code() const;

private:
    int passed_ = 0;
    int failed_ = 0;
};

}  // namespace bracket
