#include "core/plan/run_setup.hpp"

#include <algorithm>
#include <format>

#include "core/encode/source.hpp"
#include "core/model/tensor_file.hpp"
#include "core/model/weights.hpp"
#include "core/plugin/guard.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

/// Shipped files are named from the installation, wherever that is.
void record_file(Run& run, const fs::path& file, const Hash& content) {
    const auto shipped_name = file.lexically_relative(install_prefix());
    run.files[shipped_name.empty() || *shipped_name.begin() == ".." ? file : shipped_name] = content;
}

class RunSetup final : public Setup {
public:
    RunSetup(const Plan& plan, Run& run, bool captures, fs::path source, fs::path pinned_sources)
        : plan_(&plan),
          run_(&run),
          captures_(captures),
          source_(std::move(source)),
          pinned_sources_(std::move(pinned_sources)) {}

    [[nodiscard]] bool captures() const override { return captures_; }
    [[nodiscard]] ModelShape model() const override { return plan_->model->shape(); }

    const std::vector<Exposure>& exposures() override {
        const auto& all = plan_->dataset.exposures;
        if (plan_->dataset.captures == "none")
            throw InputError("it chooses among exposures, and plain photographs have none");
        check_recordings("\"manual\"", [&](const Camera& camera) {
            if (std::ranges::any_of(all, [&](const Exposure& exposure) { return camera.offers(exposure); })) return;
            if (all.empty()) throw InputError("it chooses among exposures, and the data has only auto shots");
            camera.check(all.front());
        });
        return all;
    }

    void require(const Exposure& exposure) const override {
        check_recordings(std::to_string(plan_->dataset.number_of(exposure)),
                         [&](const Camera& camera) { camera.check(exposure); });
    }

    void require_auto(Metering metering, double compensation_stops) const override {
        check_recordings("\"auto\"", [&](const Camera& camera) { camera.check_auto(metering, compensation_stops); });
    }

    Source source(const Taps& taps) override {
        try {
            return source(taps, {}, source_);
        } catch (const InputError& error) {
            throw InputError(std::format("{} (the key is model.source)", error.what()));
        }
    }

    Source source(const Taps& taps, const Prompts& visual_prompts, const fs::path& from) override {
        const auto pinned = pinned_sources_ / (hash_of(run_->inputs, taps.layers, taps.pooling).hex() + ".safetensors");
        Source loaded{.taps = taps};
        if (!pinned_sources_.empty() && fs::exists(pinned)) {
            const auto tensors = read_tensor_file(pinned).tensors;
            loaded.moments = {.mean = tensors.at("mean"), .variance = tensors.at("variance")};
        } else {
            loaded = load_source(*plan_->encoder, from, taps, visual_prompts, plan_->dataset);
            const Tensors tensors{{"mean", loaded.moments.mean}, {"variance", loaded.moments.variance}};
            if (!pinned_sources_.empty()) write_file(pinned, to_safetensors({.tensors = tensors}));
        }
        record(from, hash_tensors({loaded.moments.mean, loaded.moments.variance}));
        return loaded;
    }

    Tensors read_tensors(const fs::path& file) override {
        record(file, hash_file(file));
        return read_tensor_file(file).tensors;
    }

    [[nodiscard]] Tensors weights(std::string_view name_part) const override {
        return copy_vision_weights(plan_->model->weights(), name_part);
    }

    [[nodiscard]] Tensor context() const override { return run_->task->context(); }

private:
    void record(const fs::path& file, const Hash& content) {
        run_->inputs = hash_of(run_->inputs, content);
        record_file(*run_, file, content);
    }

    /// Leaving episodes out for one method alone would score it on easier or harder scenes than the others.
    void check_recordings(std::string_view requirement, const std::function<void(const Camera&)>& check) const {
        const auto& dataset = plan_->dataset;
        if (!dataset.recording) return;
        std::string first_problem;
        int problems = 0;
        int episodes = 0;
        for (const auto& scene : dataset.scenes) {
            for (const auto& [light, captures] : dataset.recording->scenes.at(scene.id)) {
                ++episodes;
                try {
                    check(*dataset.camera(scene, light));
                } catch (const InputError& error) {
                    if (problems++ == 0) first_problem = error.what();
                }
            }
        }
        if (problems == 0) return;
        if (problems == episodes)
            throw InputError(first_problem + (episodes > 1 ? "; the same goes for every episode" : ""));
        throw InputError(std::format(
            "{}. {} of the {} episodes lack such a shot; data.require = [{}] leaves them out for all methods",
            first_problem, problems, episodes, requirement));
    }

    const Plan* plan_;
    Run* run_;
    bool captures_;
    fs::path source_;
    fs::path pinned_sources_;
};

}  // namespace

void prepare_plugins(Run& run, const Plan& plan, const std::optional<fs::path>& source,
                     const fs::path& pinned_sources) {
    const auto usual_source = plan.dataset.source.empty() ? shipped("scenarios/demo-photos") : plan.dataset.source;
    const auto& method = *run.method;
    for (const auto& instance : method.plugins) {
        record_file(run, instance.source.file, instance.source.content);
        RunSetup setup(plan, run, &instance == &method.policy(), source.value_or(usual_source), pinned_sources);
        try {
            call_plugin(instance.source, "before the run",
                        [&] { run.plugins.emplace_back(instance.fresh()).plugin->prepare(setup); });
        } catch (const PluginFailure& failure) {
            if (failure.is_refusal) method.settings->fail(failure.what());
            run.failure = failure.what();
        }
    }
}

}  // namespace bracket
