#pragma once

#include "core/plan/planner.hpp"

namespace bracket {

struct Submission {
    Request request;
    std::string device;
    std::filesystem::path out;
    int tasks = 1;
    std::vector<std::string> sbatch_options;
};

/// Prepares and pins all that the tasks need, and submits a job array of shards with a merge that depends on it.
void submit_to_slurm(const Submission& submission);

/// What a task finds in the folder that a submission pinned.
class Pin {
public:
    explicit Pin(const std::filesystem::path& folder);

    void apply(Request& request, Placement& placement) const;
    /// Throws std::runtime_error if a file that the sweep reads has changed since the submission.
    void verify(Planner& planner) const;

private:
    std::filesystem::path folder_;
    std::string scenario_folder_;
    std::string precision_;
    std::string inputs_;
};

}  // namespace bracket
