#pragma once

#include "core/encode/encoder.hpp"
#include "core/model/task.hpp"
#include "core/plan/scenario.hpp"

namespace bracket {

/// One method at one point of a sweep, ready to run.
struct Run {
    const Method* method = nullptr;
    std::string name;
    /// A survey is the harness's own: it classifies every exposure alone, for the oracles, and its `method` is unused.
    bool is_survey = false;
    std::vector<PluginInstance> plugins;  ///< the method's, made anew and prepared for this run alone
    std::shared_ptr<const Task> task;
    int repeats = 1;
    Hash inputs;          ///< of its settings, the model, its plugins and what they read, and our code
    Hash key;             ///< of those and the arithmetic. With a stream's data, that is all that can change a result.
    std::string failure;  ///< if a plugin has already failed, why
    std::map<std::string, Hash> files;  ///< the plugins and what they loaded, by path
};

/// All that the episodes need. It has no labels.
struct Plan {
    int seed = 0;
    Dataset dataset;
    const Model* model = nullptr;
    std::shared_ptr<Encoder> encoder;  ///< which keeps the model alive
    std::map<std::string, Hash> data_by_light;
    Hash pictures;    ///< of the data's files alone, so it stays the same from one Bracket to the next
    Hash conditions;  ///< of all that its runs share
    std::vector<Run> runs;

    /// Of all that decides the episodes, the camera's code included.
    [[nodiscard]] Hash episodes_hash() const;
};

std::shared_ptr<Encoder> load_encoder(const ModelSettings& settings, const Backend& backend);

/// Prepares every plugin, so that whatever will not work is refused before the first episode. The scenario must
/// outlive the plan. Source statistics are kept in `pinned_sources`, if given, and taken from there on any device.
Plan make_plan(const Scenario& scenario, Dataset dataset, const Classes& classes, std::shared_ptr<Encoder> encoder,
               const std::filesystem::path& pinned_sources = {});

}  // namespace bracket
