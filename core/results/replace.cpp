#include "core/results/replace.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

/// Whether `newer` has every episode of `older`, from the very same run.
bool covers(const RunResults& newer, const RunResults& older) {
    const auto streams = [](const RunResults& run) {
        std::set<std::pair<std::string, int>> all;
        for (std::size_t row = 0; row < run.light.size(); ++row) all.emplace(run.light[row], run.repeat[row]);
        return all;
    };
    return newer.identity == older.identity && std::ranges::includes(streams(newer), streams(older));
}

bool covers(const std::vector<RunResults>& newer, const std::vector<RunResults>& older) {
    return std::ranges::all_of(older, [&](const RunResults& run) {
        return std::ranges::any_of(newer, [&](const RunResults& other) { return covers(other, run); });
    });
}

bool would_lose(const fs::path& file, const Results& results) {
    try {
        const auto earlier = read_results(file);
        return !covers(results.runs, earlier.runs) || !covers(results.surveys, earlier.surveys);
    } catch (const InputError&) {
        return true;  // Whatever the file is, it is not ours to destroy.
    }
}

}  // namespace

fs::path replace_results(const fs::path& folder, const Results& results) {
    const auto file = folder / "results.h5";
    fs::path set_aside;
    if (fs::exists(file) && would_lose(file, results)) {
        for (int number = 1; set_aside.empty() || fs::exists(set_aside); ++number) {
            set_aside = folder / "earlier" / std::format("results-{}.h5", number);
        }
        write_file(set_aside, read_file(file));  // A copy, so that a reader never finds the folder without results.
    }
    if (results.runs.empty()) {
        fs::remove(file);
    } else {
        write_results(file, results);
    }
    return set_aside;
}

}  // namespace bracket
