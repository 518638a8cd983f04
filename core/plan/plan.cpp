#include "core/plan/plan.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <format>

#include "core/encode/source.hpp"
#include "core/model/templates.hpp"
#include "core/model/tensor_file.hpp"
#include "core/model/weights.hpp"
#include "core/plugin/guard.hpp"
#include "core/store/code_version.hpp"
#include "core/store/progress.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace {

/// Hands a plugin what it asks for, and adds that to the run's identity.
class RunSetup final : public Setup {
public:
    RunSetup(const Scenario& scenario, const Plan& plan, Run& run, bool captures)
        : scenario_(&scenario), plan_(&plan), run_(&run), captures_(captures) {}

    [[nodiscard]] bool captures() const override { return captures_; }
    [[nodiscard]] ModelShape model() const override { return plan_->model->shape(); }

    const std::vector<Exposure>& exposures() override {
        if (plan_->dataset.exposures.empty())
            throw InputError("it chooses among exposures, and plain photographs have none");
        return plan_->dataset.exposures;
    }

    Source source(const Taps& taps) override {
        try {
            return source(taps, {}, scenario_->source.value_or(shipped("scenarios/demo-photos")));
        } catch (const InputError& error) {
            throw InputError(std::format("{} (the key is model.source)", error.what()));
        }
    }

    Source source(const Taps& taps, const Prompts& visual_prompts, const std::filesystem::path& from) override {
        auto loaded = load_source(*plan_->encoder, from, taps, visual_prompts, plan_->dataset.scenes);
        record(from, hash_tensors({loaded.moments.mean, loaded.moments.variance}));
        return loaded;
    }

    Tensors read_tensors(const std::filesystem::path& file) override {
        record(file, hash_file(file));
        return read_tensor_file(file).tensors;
    }

    [[nodiscard]] Tensors weights(std::string_view name_part) const override {
        return copy_vision_weights(plan_->model->weights(), name_part);
    }

    [[nodiscard]] Tensor context() const override { return run_->task->context(); }

private:
    void record(const std::filesystem::path& file, const Hash& content) {
        run_->identity = hash_of(run_->identity, content);
        run_->files[file] = content;
    }

    const Scenario* scenario_;
    const Plan* plan_;
    Run* run_;
    bool captures_;
};

std::vector<std::string> names_of(const Classes& classes) {
    std::vector<std::string> names(classes.size());
    std::ranges::transform(classes, names.begin(), &Class::name);
    return names;
}

std::shared_ptr<const Task> make_task(const Model& model, const Classes& classes, const Method& method) {
    if (model.shape().has_text_tower()) {
        return method.settings->blame(
            [&] { return std::make_shared<Task>(model, names_of(classes), method.templates); });
    }
    if (method.templates != std::vector{default_template()}) {
        method.settings->fail(std::format("templates need a text tower, and {} is a classifier", model.name()));
    }
    try {
        return std::make_shared<Task>(model, head_rows(classes, model.architecture().labels));
    } catch (const InputError& error) {
        throw InputError(std::format("the classes do not fit {}: {}", model.name(), error.what()));
    }
}

void warn_of_twins(const Classes& classes) {
    std::map<std::string, std::string> ids_by_name;
    for (const auto& [id, name] : classes) {
        const auto [first, is_new] = ids_by_name.emplace(boost::to_lower_copy(name), id);
        if (!is_new)
            tell(std::format("note: {} and {} are both called '{}', so CLIP always picks the first", first->second, id,
                             name));
    }
}

}  // namespace

Plan make_plan(const Scenario& scenario, Dataset dataset, const Classes& classes, const Backend& backend) {
    compute_on_this_thread_only();
    Plan plan{.seed = scenario.seed,
              .dataset = std::move(dataset),
              .model = std::make_unique<Model>(scenario.model, backend)};
    plan.encoder = std::make_unique<Encoder>(*plan.model);
    if (plan.model->shape().has_text_tower()) warn_of_twins(classes);

    auto shared = hash_of(code_version::harness, plan.seed, plan.dataset.hash(), plan.model->encoding_key());
    for (const auto& [id, name] : classes) shared = hash_of(shared, id, name);
    std::map<std::vector<std::string>, std::shared_ptr<const Task>> tasks;
    for (const auto& method : scenario.methods) {
        auto& task = tasks[method.templates];
        if (!task) task = make_task(*plan.model, classes, method);
        Run run{.method = &method, .task = task, .identity = hash_of(shared, method.hash())};
        for (const auto& instance : method.plugins) {
            run.files[instance.source.file] = instance.source.content;
            RunSetup setup(scenario, plan, run, &instance == &method.policy());
            try {
                call_plugin(instance.source, "before the run", [&] { instance.plugin->prepare(setup); });
            } catch (const PluginFailure& failure) {
                if (failure.is_refusal) method.settings->fail(failure.what());
                run.failure = failure.what();
            }
        }
        plan.runs.push_back(std::move(run));
    }
    return plan;
}

}  // namespace bracket
