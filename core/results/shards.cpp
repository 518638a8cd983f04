#include "core/results/shards.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/results/rows.hpp"
#include "core/store/progress.hpp"
#include "sensors/io/setting.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

std::vector<std::string> names_of(const std::vector<RunResults>& runs) {
    std::vector<std::string> names(runs.size());
    std::ranges::transform(runs, names.begin(), &RunResults::name);
    return names;
}

int repeats_of(const RunResults& run) { return Setting::parse(run.parameters, run.name).get("repeats", 0).integer(); }

/// Why two shards' runs are not parts of one; or nothing.
std::string mismatch(const std::vector<RunResults>& first, const std::vector<RunResults>& other) {
    if (names_of(first) != names_of(other))
        return std::format("it has the runs [{}], not [{}]", join(names_of(other), "; "), join(names_of(first), "; "));
    for (std::size_t index = 0; index < first.size(); ++index) {
        const auto& [expected, found] = std::tie(first[index], other[index]);
        if (found.identity == expected.identity && repeats_of(found) == repeats_of(expected)) continue;
        if (found.device != expected.device || found.precision != expected.precision)
            return std::format("it ran in {} on {}, not in {} on {}", found.precision, found.device, expected.precision,
                               expected.device);
        return std::format("its '{}' had other settings, files, plugins or libraries, or another Bracket", found.name);
    }
    return {};
}

void append_runs(std::vector<RunResults>& runs, const std::vector<RunResults>& more) {
    for (std::size_t index = 0; index < runs.size(); ++index) {
        auto& run = runs[index];
        append_rows(run, more[index]);
        if (run.threads == more[index].threads) continue;
        tell("warning: the shards had different numbers of threads, so compute_s is not known");
        run.threads = 0;
        std::ranges::fill(run.compute_s, std::nan(""));
    }
}

}  // namespace

fs::path shard_file(const fs::path& out, int index, int count) {
    return out / "shards" / std::format("{}-of-{}.h5", index, count);
}

Results merge_shards(const fs::path& out) {
    std::error_code absent;
    std::vector<fs::directory_entry> files(fs::directory_iterator(out / "shards", absent), {});
    std::erase_if(files, [](const fs::directory_entry& file) { return file.path().extension() != ".h5"; });
    if (files.empty()) throw InputError(std::format("{} holds no finished shards", out.string()));
    const int count =
        read_results(std::ranges::max(files, {}, [](const auto& file) { return file.last_write_time(); }), true).shards;

    std::vector<std::string> missing;
    for (int index = 0; index < count; ++index) {
        if (!fs::exists(shard_file(out, index, count))) missing.push_back(std::format("{}/{}", index, count));
    }
    if (!missing.empty()) {
        throw std::runtime_error(std::format(
            "{} lacks the shards {}; run them with --shard, or wait for them to finish", out.string(), join(missing)));
    }
    Results merged;
    for (int index = 0; index < count; ++index) {
        const auto file = shard_file(out, index, count);
        auto shard = read_results(file, true);
        if (shard.shard != index || shard.shards != count)
            throw std::runtime_error(std::format("{} holds the shard {}/{}", file.string(), shard.shard, shard.shards));
        if (index == 0) {
            merged = std::move(shard);
            continue;
        }
        auto problem = mismatch(merged.runs, shard.runs);
        if (problem.empty()) problem = mismatch(merged.surveys, shard.surveys);
        if (!problem.empty())
            throw std::runtime_error(
                std::format("the shard {}/{} does not match the shard 0/{}: {}", index, count, count, problem));
        append_runs(merged.runs, shard.runs);
        append_runs(merged.surveys, shard.surveys);
    }
    std::ranges::for_each(merged.runs, tidy_rows);
    std::ranges::for_each(merged.surveys, tidy_rows);
    merged.shards = 1;
    return merged;
}

}  // namespace bracket
