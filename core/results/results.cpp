#include "core/results/results.hpp"

#include <hdf5.h>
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

// The layout is written once, in these two and `visit_episode_columns`, for both directions.

template <typename Run, typename Visit>
void visit_attributes(Run& run, Visit visit) {
    visit("method", run.method);
    visit("policy", run.policy);
    visit("predictor", run.predictor);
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
    visit("dataset", run.dataset);
    visit("subset", run.subset);
    visit("data_hash", run.data_hash);
    visit("studio", run.studio);
    visit("shot_overhead_s", run.shot_overhead_s);
    visit("conditions", run.conditions);
    visit("identity", run.identity);
}

template <typename Run, typename Visit>
void visit_datasets(Run& run, Visit visit) {
    visit_episode_columns(visit, run);
    visit("classes/id", run.class_ids);
    visit("classes/name", run.class_names);
    visit("exposures/iso", run.isos);
    visit("exposures/shutter_s", run.shutters_s);
    visit("exposures/aperture", run.apertures);
    visit("sweep/key", run.swept_keys);
    visit("sweep/value", run.swept_values);
}

void write_runs(HighFive::Group parent, const std::vector<RunResults>& runs) {
    for (int order = 0; const auto& run : runs) {
        auto group = parent.createGroup(run.name.empty() ? run.method : run.name);
        group.createAttribute("order", order++);
        visit_attributes(run, [&](const char* name, const auto& value) { group.createAttribute(name, value); });
        visit_datasets(run, [&](const char* name, const auto& values) { group.createDataSet(name, values); });
        if (!run.by_exposure.empty()) group.createDataSet("by_exposure", run.by_exposure);
        auto logs = group.createGroup("log");
        for (const auto& [name, values] : run.logged) logs.createDataSet(name, values);
    }
}

/// Throws unless the columns fit each other, so that no reader need check an index.
void check_shape(const RunResults& run) {
    const auto require = [&](bool holds, std::string_view column) {
        if (!holds) throw std::runtime_error(std::format("the column '{}' of '{}' is damaged", column, run.name));
    };
    visit_episode_columns(
        [&](const char* name, const auto& values) { require(values.size() == run.scene.size(), name); }, run);
    for (const auto& [name, values] : run.logged) require(values.size() == run.scene.size(), name);
    const auto within = [](std::ptrdiff_t low, std::ptrdiff_t end) {
        return [=](int value) { return value >= low && value < end; };
    };
    const auto classes = std::ssize(run.class_ids);
    require(run.class_names.size() == run.class_ids.size(), "classes");
    require(run.shutters_s.size() == run.isos.size() && run.apertures.size() == run.isos.size(), "exposures");
    require(run.swept_values.size() == run.swept_keys.size(), "sweep");
    require(std::ranges::all_of(run.label, within(0, classes)), "label");
    require(std::ranges::all_of(run.predicted, within(0, classes)), "predicted");
    for (const auto& row : run.kept) require(std::ranges::all_of(row, within(-1, std::ssize(run.isos) + 1)), "kept");
    for (const auto& row : run.by_exposure) require(std::ranges::all_of(row, within(-1, classes)), "by_exposure");
    require(run.by_exposure.empty() ||
                (run.by_exposure.size() == run.scene.size() && run.by_exposure.front().size() == run.isos.size()),
            "by_exposure");
}

/// What a file lacks keeps its default, so the format can gain fields without a new version.
std::vector<RunResults> read_runs(const HighFive::File& file, const char* kind, bool may_be_empty) {
    if (!file.exist(kind)) return {};
    std::multimap<int, RunResults> in_order;
    for (const auto& run_name : file.getGroup(kind).listObjectNames()) {
        const auto group = file.getGroup(kind).getGroup(run_name);
        RunResults run{.name = run_name};
        visit_attributes(run, [&](const char* name, auto& value) {
            if (group.hasAttribute(name)) group.getAttribute(name).read(value);
        });
        const auto read_dataset = [&](const std::string& name, auto& values) {
            if (group.exist(name) && group.getDataSet(name).getElementCount() > 0) group.getDataSet(name).read(values);
        };
        visit_datasets(run, read_dataset);
        read_dataset("by_exposure", run.by_exposure);
        for (const auto& name : group.getGroup("log").listObjectNames()) read_dataset("log/" + name, run.logged[name]);
        if (run.scene.empty() && !may_be_empty) throw std::runtime_error(std::format("'{}' has no episodes", run_name));
        check_shape(run);
        in_order.emplace(group.getAttribute("order").read<int>(), std::move(run));
    }
    std::vector<RunResults> runs;
    for (auto& [order, run] : in_order) runs.push_back(std::move(run));
    return runs;
}

void write_gallery(HighFive::Group parent, const std::vector<GalleryScene>& gallery) {
    for (int number = 0; const auto& [conditions, scene, light, jpegs] : gallery) {
        auto group = parent.createGroup(std::to_string(number++));
        group.createAttribute("conditions", conditions);
        group.createAttribute("scene", scene);
        group.createAttribute("light", light);
        for (int exposure = 0; const auto& jpeg : jpegs)
            group.createDataSet(std::to_string(exposure++), std::vector<std::uint8_t>(jpeg.begin(), jpeg.end()));
    }
}

std::vector<GalleryScene> read_gallery(const HighFive::File& file) {
    std::vector<GalleryScene> gallery(file.exist("gallery") ? file.getGroup("gallery").getNumberObjects() : 0);
    for (int number = 0; auto& [conditions, scene, light, jpegs] : gallery) {
        const auto group = file.getGroup("gallery").getGroup(std::to_string(number++));
        group.getAttribute("conditions").read(conditions);
        group.getAttribute("scene").read(scene);
        group.getAttribute("light").read(light);
        while (jpegs.size() < group.getNumberObjects()) {
            const auto bytes = group.getDataSet(std::to_string(jpegs.size())).read<std::vector<std::uint8_t>>();
            jpegs.emplace_back(bytes.begin(), bytes.end());
        }
    }
    return gallery;
}

/// HDF5 cannot close a file that has met a full disk, so ours are made in memory.
struct InMemory {
    static void apply(hid_t list) { H5Pset_fapl_core(list, 1U << 20U, false); }
};

}  // namespace

void write_results(const fs::path& file, const Results& results) {
    const HighFive::SilenceHDF5 no_error_stack;
    HighFive::FileAccessProps access;
    access.add(InMemory{});
    HighFive::File out("results in memory", HighFive::File::Truncate, access);
    out.createAttribute("format_version", format_version);
    out.createAttribute("scenario", results.scenario);
    out.createAttribute("version", results.version);
    out.createAttribute("commit", results.commit);
    if (results.shards > 1) {
        out.createAttribute("shard", results.shard);
        out.createAttribute("shards", results.shards);
    }
    write_runs(out.createGroup("runs"), results.runs);
    write_runs(out.createGroup("surveys"), results.surveys);
    write_gallery(out.createGroup("gallery"), results.gallery);
    out.flush();
    std::string bytes(std::max<ssize_t>(H5Fget_file_image(out.getId(), nullptr, 0), 0), '\0');
    if (H5Fget_file_image(out.getId(), bytes.data(), bytes.size()) <= 0)
        throw std::runtime_error("HDF5 could not assemble " + file.string());
    write_file(file, bytes);
}

Results read_results(const fs::path& path, bool may_be_shard) {
    const auto file = fs::is_directory(path) ? path / "results.h5" : path;
    if (!fs::is_regular_file(file)) throw InputError(std::format("there is no file {}", file.string()));
    const HighFive::SilenceHDF5 no_error_stack;
    try {
        const HighFive::File in(file.string(), HighFive::File::ReadOnly);
        if (const auto found = in.getAttribute("format_version").read<int>(); found != format_version) {
            throw std::runtime_error(
                std::format("it has format {}, and this Bracket reads format {}", found, format_version));
        }
        const bool is_shard = in.hasAttribute("shards");
        if (is_shard && !may_be_shard) throw std::runtime_error("it is one shard of a run; `bracket merge` joins them");
        return {.scenario = in.getAttribute("scenario").read<std::string>(),
                .version = in.getAttribute("version").read<std::string>(),
                .commit = in.getAttribute("commit").read<std::string>(),
                .runs = read_runs(in, "runs", is_shard),
                .surveys = read_runs(in, "surveys", is_shard),
                .gallery = read_gallery(in),
                .shard = is_shard ? in.getAttribute("shard").read<int>() : 0,
                .shards = is_shard ? in.getAttribute("shards").read<int>() : 1};
    } catch (const std::exception& error) {
        throw InputError(std::format("cannot read results from {}: {}", file.string(), error.what()));
    }
}

}  // namespace bracket
