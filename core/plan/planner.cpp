#include "core/plan/planner.hpp"

#include <utility>

namespace bracket {

void Planner::for_each_plan(const Visit& visit, const Substitute& substitute) {
    for (const auto& scenario : sweep_->scenarios) {
        const auto& model = scenario.model;
        const bool is_auto = model.precision == "auto" || (model.precision == "fp16" && placement_.prepares_for_card);
        const auto backend = Backend::choose(placement_.device, is_auto ? placement_.auto_precision : model.precision);
        if (std::exchange(data_key_, scenario.data_key) != scenario.data_key) data_ = scenario.data.open();
        if (const auto key = hash_of(model.name, model.revision, model.precision);
            std::exchange(model_key_, key) != key) {
            encoder_.reset();  // Two models may not fit.
            encoder_ = load_encoder(model, backend);
        }
        const auto& [dataset, labels] = data_;
        auto pinned = placement_.pinned_sources;
        if (!pinned.empty()) pinned /= hash_of(scenario.swept().values).hex();
        visit(scenario,
              make_plan(scenario, dataset, labels.classes, substitute ? substitute(scenario, encoder_) : encoder_,
                        pinned),
              labels);
    }
}

}  // namespace bracket
