#include "core/results/results.hpp"

#include <highfive/highfive.hpp>

#include <algorithm>
#include <format>
#include <set>

#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

constexpr int format_version = 1;

// The layout is written once, in these three, for both directions.

template <typename Run, typename Visit>
void visit_attributes(Run& run, Visit visit) {
    visit("method", run.method);
    visit("seed", run.seed);
    visit("parameters", run.parameters);
    visit("files", run.files);
    visit("model", run.model);
    visit("model_hash", run.model_hash);
    visit("device", run.device);
    visit("precision", run.precision);
    visit("threads", run.threads);
    visit("batch", run.batch);
    visit("captures", run.captures);
    visit("studio", run.studio);
    visit("identity", run.identity);
}

template <typename Run, typename Visit>
void visit_episode_columns(Run& run, Visit visit) {
    visit("scene", run.scene);
    visit("light", run.light);
    visit("repeat", run.repeat);
    visit("label", run.label);
    visit("predicted", run.predicted);
    visit("confidence", run.confidence);
    visit("capture_s", run.capture_s);
    visit("compute_s", run.compute_s);
    visit("shots", run.shots);
    visit("views", run.views);
    visit("kept", run.kept);
}

template <typename Run, typename Visit>
void visit_datasets(Run& run, Visit visit) {
    visit_episode_columns(run, visit);
    visit("classes/id", run.class_ids);
    visit("classes/name", run.class_names);
    visit("exposures/iso", run.isos);
    visit("exposures/shutter_s", run.shutters_s);
    visit("exposures/aperture", run.apertures);
}

RunResults read_run(const HighFive::Group& group) {
    RunResults run;
    visit_attributes(run, [&](const char* name, auto& value) { group.getAttribute(name).read(value); });
    visit_datasets(run, [&](const char* name, auto& values) { group.getDataSet(name).read(values); });
    visit_episode_columns(run, [&](const char* name, const auto& values) {
        if (values.empty() || values.size() != run.scene.size())
            throw std::runtime_error(std::format("the column '{}' has the wrong length", name));
    });
    const auto logs = group.getGroup("log");
    for (const auto& name : logs.listObjectNames()) logs.getDataSet(name).read(run.logged[name]);
    return run;
}

/// Whether `newer` has every episode of `older`, from the very same run.
bool covers(const RunResults& newer, const RunResults& older) {
    const auto streams = [](const RunResults& run) {
        std::set<std::pair<std::string, int>> all;
        for (std::size_t row = 0; row < run.light.size(); ++row) all.emplace(run.light[row], run.repeat[row]);
        return all;
    };
    return newer.identity == older.identity && std::ranges::includes(streams(newer), streams(older));
}

bool would_lose(const fs::path& file, const Results& results) {
    try {
        return !std::ranges::all_of(read_results(file).runs, [&](const RunResults& older) {
            return std::ranges::any_of(results.runs, [&](const RunResults& newer) { return covers(newer, older); });
        });
    } catch (const InputError&) {
        return true;  // Whatever the file is, it is not ours to destroy.
    }
}

}  // namespace

void write_results(const fs::path& file, const Results& results) {
    const HighFive::SilenceHDF5 no_error_stack;
    replace_file(file, [&](const fs::path& temporary) {
        HighFive::File out(temporary.string(), HighFive::File::Truncate);
        out.createAttribute("format_version", format_version);
        out.createAttribute("scenario", results.scenario);
        out.createAttribute("version", results.version);
        out.createAttribute("commit", results.commit);
        auto runs = out.createGroup("runs");
        int order = 0;
        for (const auto& run : results.runs) {
            auto group = runs.createGroup(run.method);
            group.createAttribute("order", order++);
            visit_attributes(run, [&](const char* name, const auto& value) { group.createAttribute(name, value); });
            visit_datasets(run, [&](const char* name, const auto& values) { group.createDataSet(name, values); });
            auto logs = group.createGroup("log");
            for (const auto& [name, values] : run.logged) logs.createDataSet(name, values);
        }
        out.flush();  // The destructor would swallow a full disk.
    });
}

Results read_results(const fs::path& file) {
    if (!fs::is_regular_file(file)) throw InputError(std::format("there is no file {}", file.string()));
    const HighFive::SilenceHDF5 no_error_stack;
    try {
        const HighFive::File in(file.string(), HighFive::File::ReadOnly);
        if (const auto found = in.getAttribute("format_version").read<int>(); found != format_version) {
            throw std::runtime_error(
                std::format("it has format {}, and this Bracket reads format {}", found, format_version));
        }
        Results results{.scenario = in.getAttribute("scenario").read<std::string>(),
                        .version = in.getAttribute("version").read<std::string>(),
                        .commit = in.getAttribute("commit").read<std::string>()};
        const auto runs = in.getGroup("runs");
        auto names = runs.listObjectNames();
        std::ranges::sort(
            names, {}, [&](const std::string& name) { return runs.getGroup(name).getAttribute("order").read<int>(); });
        for (const auto& name : names) results.runs.push_back(read_run(runs.getGroup(name)));
        return results;
    } catch (const std::exception& error) {
        throw InputError(std::format("cannot read results from {}: {}", file.string(), error.what()));
    }
}

fs::path publish_results(const fs::path& folder, const Results& results) {
    const auto file = folder / "results.h5";
    fs::path set_aside;
    if (fs::exists(file) && would_lose(file, results)) {
        for (int number = 1; set_aside.empty() || fs::exists(set_aside); ++number) {
            set_aside = folder / "earlier" / std::format("results-{}.h5", number);
        }
        fs::create_directories(set_aside.parent_path());
        fs::rename(file, set_aside);
    }
    if (!results.runs.empty()) write_results(file, results);
    return set_aside;
}

}  // namespace bracket
