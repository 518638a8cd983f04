#pragma once

#include "core/plan/plan.hpp"

namespace bracket {

/// Lets a run's plugins prepare, and adds what they load to its inputs. A refusal is thrown as an InputError, and any
/// other fault becomes the run's `failure`.
void prepare_plugins(Run& run, const Plan& plan, const std::optional<std::filesystem::path>& source,
                     const std::filesystem::path& pinned_sources);

}  // namespace bracket
