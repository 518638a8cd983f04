#include "core/plan/plan.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <format>

#include "core/model/templates.hpp"
#include "core/plan/run_setup.hpp"
#include "core/store/code_version.hpp"
#include "core/store/progress.hpp"

namespace bracket {
namespace {

std::vector<std::string> names_of(const Classes& classes) {
    std::vector<std::string> names(classes.size());
    std::ranges::transform(classes, names.begin(), &Class::name);
    return names;
}

std::shared_ptr<const Task> make_task(const Model& model, const Classes& classes,
                                      const std::vector<std::string>& templates, const Setting& settings) {
    if (model.shape().has_text_tower()) {
        return settings.blame([&] { return std::make_shared<Task>(model, names_of(classes), templates); });
    }
    if (templates != std::vector{default_template()}) {
        settings.fail(std::format("templates need a text tower, and {} is a classifier", model.name()));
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

std::shared_ptr<Encoder> load_encoder(const ModelSettings& settings, const Backend& backend) {
    struct Loaded {
        Loaded(const ModelSettings& model_settings, const Backend& on) : model(model_settings, on) {}
        Model model;
        Encoder encoder{model};
    };
    compute_on_this_thread_only();
    const auto loaded = std::make_shared<Loaded>(settings, backend);
    return {loaded, &loaded->encoder};
}

Plan make_plan(const Scenario& scenario, Dataset dataset, const Classes& classes, std::shared_ptr<Encoder> encoder,
               const std::filesystem::path& pinned_sources) {
    Plan plan{.seed = scenario.seed,
              .dataset = std::move(dataset),
              .model = &encoder->model(),
              .encoder = std::move(encoder)};
    if (plan.model->shape().has_text_tower()) warn_of_twins(classes);
    for (const auto& light : plan.dataset.lights) plan.data_by_light[light] = plan.dataset.hash(light);

    plan.pictures = hash_of(plan.dataset.pictures());

    auto shared = hash_of(code_version::harness, plan.seed, plan.model->hash());
    for (const auto& [id, name] : classes) shared = hash_of(shared, id, name);
    plan.conditions = hash_of(shared, plan.model->backend().precision(), plan.episodes_hash());
    std::map<std::vector<std::string>, std::shared_ptr<const Task>> tasks;
    const auto task_for = [&](const std::vector<std::string>& templates, const Setting& settings) {
        auto& task = tasks[templates];
        return task ? task : task = make_task(*plan.model, classes, templates, settings);
    };
    for (const auto& method : scenario.methods) {
        // The papers score each of ImageNet-ES's five auto shots alone.
        const int usual_repeats = method.takes_one_auto_shot() ? plan.dataset.auto_shot_count() : 1;
        Run run{.method = &method,
                .name = method.swept.after(method.name),
                .task = task_for(method.templates, *method.settings),
                .repeats = method.repeats.value_or(usual_repeats),
                .inputs = hash_of(shared, method.hash())};
        prepare_plugins(run, plan, scenario.source, pinned_sources);
        plan.runs.push_back(std::move(run));
    }
    if (scenario.has_oracles && !plan.dataset.exposures.empty()) {
        const auto& defaults = scenario.defaults;
        plan.runs.push_back({.method = &scenario.methods.front(),
                             .name = scenario.swept().after("survey"),
                             .is_survey = true,
                             .task = task_for(defaults.templates, scenario.resolved()),
                             .repeats = defaults.repeats.value_or(1),
                             .inputs = hash_of(shared, "survey", defaults.templates)});
    }
    for (auto& run : plan.runs) run.key = hash_of(run.inputs, plan.model->encoding_key());
    return plan;
}

Hash Plan::episodes_hash() const {
    Hash hash;
    for (const auto& [light, data] : data_by_light) hash = hash_of(hash, data);
    return hash;
}

}  // namespace bracket
