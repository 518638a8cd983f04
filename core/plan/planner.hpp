#pragma once

#include "core/plan/plan.hpp"
#include "core/plan/sweep.hpp"

namespace bracket {

/// Where a sweep runs.
struct Placement {
    std::string device = "auto";
    std::string auto_precision = "auto";  ///< what a scenario's "auto" stands for
    std::filesystem::path pinned_sources;
    bool prepares_for_card = false;  ///< then the device need not have the card's fp16
};

/// Makes the plans of a sweep one at a time, and keeps the model and the data for as long as they stay the same.
class Planner {
public:
    /// The sweep must outlive this.
    Planner(const Sweep& sweep, Placement placement) : sweep_(&sweep), placement_(std::move(placement)) {}

    using Visit = std::function<void(const Scenario&, const Plan&, const Labels&)>;
    /// Given the real encoder, this may return another for the plan to use.
    using Substitute = std::function<std::shared_ptr<Encoder>(const Scenario&, const std::shared_ptr<Encoder>&)>;
    void for_each_plan(const Visit& visit, const Substitute& substitute = {});

private:
    const Sweep* sweep_;
    Placement placement_;
    Hash model_key_;
    std::shared_ptr<Encoder> encoder_;
    Hash data_key_;
    std::pair<Dataset, Labels> data_;
};

}  // namespace bracket
