#include <format>
#include <iostream>

#include "core/model/tensor_file.hpp"
#include "core/model/weights.hpp"
#include "core/plugin/instance.hpp"
#include "core/testing/bracket_testing.hpp"
#include "sensors/io/setting.hpp"

namespace bracket {
namespace {

class FakeSetup final : public Setup {
public:
    explicit FakeSetup(FakeEpisode& episode) : episode_(&episode) {}

    [[nodiscard]] bool captures() const override { return true; }
    [[nodiscard]] ModelShape model() const override { return episode_->model_shape; }
    const std::vector<Exposure>& exposures() override { return episode_->exposures; }
    Source source(const Taps& taps) override { return {.taps = taps, .moments = episode_->moments_of({}, taps)}; }
    Source source(const Taps& taps, const Prompts& /*visual_prompts*/, const std::filesystem::path& /*from*/) override {
        return source(taps);
    }
    Tensors read_tensors(const std::filesystem::path& file) override { return read_tensor_file(file).tensors; }
    [[nodiscard]] Tensors weights(std::string_view name_part) const override {
        return copy_vision_weights(episode_->model_weights, name_part);
    }
    [[nodiscard]] Tensor context() const override { return at::zeros({4, episode_->model_shape.text_width}); }

private:
    FakeEpisode* episode_;
};

template <typename Role>
const Role& as(const Plugin& plugin, std::string_view role) {
    const auto* found = dynamic_cast<const Role*>(&plugin);
    if (found == nullptr) throw InputError(std::format("the plugin is not a {}", role));
    return *found;
}

}  // namespace

LoadedPlugin::LoadedPlugin(const std::filesystem::path& library, FakeEpisode& episode,
                           const std::vector<std::string>& parameters) {
    const auto file = PluginFile::inspect(library);
    if (!file.problem.empty()) throw InputError(file.problem);
    Setting table;
    for (const auto& assignment : parameters) table.assign(assignment, "the parameter");
    plugin_ = PluginInstance(file, table).plugin;
    FakeSetup setup(episode);
    plugin_->prepare(setup);
}

Frames LoadedPlugin::capture(Episode& episode) const {
    return as<CapturePolicy>(*plugin_, "capture policy").capture(episode);
}

Prediction LoadedPlugin::predict(Episode& episode, const Frames& frames) const {
    return as<Predictor>(*plugin_, "predictor").predict(episode, frames);
}

void Checks::that(bool holds, std::string_view claim) {
    ++(holds ? passed_ : failed_);
    if (!holds) std::cout << "FAILED: " << claim << '\n';
}

int Checks::exit_code() const {
    std::cout << std::format("{} of {} checks hold\n", passed_, passed_ + failed_);
    return failed_ == 0 && passed_ > 0 ? 0 : 1;
}

}  // namespace bracket
