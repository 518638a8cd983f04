#pragma once

#include "core/encode/encoder.hpp"
#include "core/model/task.hpp"
#include "core/plan/scenario.hpp"

namespace bracket {

/// One method, ready to run.
struct Run {
    const Method* method = nullptr;
    std::shared_ptr<const Task> task;
    /// Of all that can change a result: settings, the content of every file read, plugins, our code and the arithmetic.
    Hash identity;
    std::string failure;                ///< if a plugin has already failed, why
    std::map<std::string, Hash> files;  ///< the plugins and what they loaded, by path
};

/// All that the episodes need. It has no labels.
struct Plan {
    int seed = 0;
    Dataset dataset;
    std::unique_ptr<Model> model;
    std::unique_ptr<Encoder> encoder;
    std::vector<Run> runs;
};

/// Loads the model and prepares every plugin, so that whatever will not work is refused before the first episode.
/// The scenario must outlive the plan.
Plan make_plan(const Scenario& scenario, Dataset dataset, const Classes& classes, const Backend& backend);

}  // namespace bracket
