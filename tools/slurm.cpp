#include "tools/slurm.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/program_options/parsers.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <iostream>

#include "core/store/environment.hpp"
#include "core/store/process.hpp"
#include "core/store/progress.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

std::string command_line(std::vector<std::string> words) {
    for (auto& word : words) word = for_shell(word);
    return join(words, " ");
}

/// Of all that the sweep reads, whatever the device.
std::string inputs_of(Planner& planner) {
    Hash inputs;
    planner.for_each_plan([&](const Scenario& /*scenario*/, const Plan& plan, const Labels& labels) {
        for (const auto& run : plan.runs) {
            if (!run.failure.empty()) throw std::runtime_error(run.failure);
            inputs = hash_of(inputs, run.inputs);
        }
        inputs = hash_of(inputs, plan.episodes_hash(), labels.of_scene);
    });
    return inputs.hex();
}

/// A rebuild of Bracket or of a plugin must not reach the tasks that start after it.
void copy_programs(const Sweep& sweep, const fs::path& pin) {
    const auto copy = [&](const fs::path& from, const fs::path& name) {
        fs::create_directories((pin / name).parent_path());
        fs::copy(from, pin / name, fs::copy_options::recursive | fs::copy_options::skip_existing);
    };
    copy(install_prefix() / "bin/bracket", "bin/bracket");
    copy(install_prefix() / "share/bracket", "share/bracket");
    for (const auto& library : fs::directory_iterator(install_prefix() / "lib")) {
        if (library.path().filename().string().starts_with("libbracket_"))
            copy(library, "lib" / library.path().filename());
    }
    for (const auto& scenario : sweep.scenarios) {
        for (const auto& method : scenario.methods) {
            for (const auto& plugin : method.plugins)
                copy(plugin.source.file, "lib/bracket/plugins/" + plugin.source.name + ".so");
        }
    }
}

std::string job_script(const fs::path& pin, const std::vector<std::string>& arguments, std::string_view ending) {
    auto script = std::format("#!/bin/sh\nset -eu\ncd {}\nunset BRACKET_PLUGIN_PATH\nexport HF_HUB_OFFLINE=1\n",
                              for_shell(fs::current_path()));
    for (const char* name :
         {"BRACKET_CACHE", "BRACKET_CACHE_LIMIT", "HF_HOME", "HF_HUB_CACHE", "HOME", "XDG_CACHE_HOME"}) {
        if (const auto value = environment(name)) script += std::format("export {}={}\n", name, for_shell(*value));
    }
    script += std::format("export LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}\n",
                          for_shell((pin / "lib").string() + ':' + (install_prefix() / "lib").string()));
    script += "export BRACKET_THREADS=\"${BRACKET_THREADS:-${SLURM_CPUS_ON_NODE:-}}\"\n";
    return script + std::format("exec {} {}{}\n", for_shell(pin / "bin/bracket"), command_line(arguments), ending);
}

/// Returns the job's id. The user's options come after the defaults, which they replace, and before those that must
/// hold.
std::string sbatch(const fs::path& script, const std::string& log_name, const std::vector<std::string>& users_options,
                   const std::vector<std::string>& own_options) {
    const auto log = boost::replace_all_copy(script.parent_path().string(), "%", "%%") + '/' + log_name;
    std::vector<std::string> words{"sbatch", "--job-name=bracket", "--requeue", "--open-mode=append",
                                   "--output=" + log};
    for (const auto& options : {users_options, own_options, {"--parsable", script}})
        words.insert(words.end(), options.begin(), options.end());
    const auto answer = output_of(words);
    return answer.substr(0, answer.find_first_of(";\n"));
}

}  // namespace

void submit_to_slurm(const Submission& submission) {
    std::vector<std::string> options;
    for (const auto& typed : submission.sbatch_options)
        std::ranges::copy(boost::program_options::split_unix(typed), std::back_inserter(options));
    const auto asks_for_gpu = [](const std::string& option) {
        return option.starts_with("--gpus") || option.starts_with("-G") || option.starts_with("--gres=gpu") ||
               option.starts_with("gpu:");
    };
    auto device = submission.device;
    if (device == "auto") device = std::ranges::any_of(options, asks_for_gpu) ? "cuda" : "cpu";
    const bool on_cuda = device.starts_with("cuda");

    const Sweep sweep(submission.request);
    const auto out = fs::absolute(submission.out);
    fs::path pin;
    for (int number = 1; pin.empty() || fs::exists(pin); ++number) pin = out / "slurm" / std::to_string(number);
    // A login node may have no card. It still prepares everything, since the tasks take its source statistics.
    Planner planner(
        sweep, {.device = on_cuda ? "auto" : device, .pinned_sources = pin / "sources", .prepares_for_card = on_cuda});
    const nlohmann::json record{{"inputs", inputs_of(planner)},
                                {"scenario_folder", fs::absolute(submission.request.file).parent_path()},
                                {"precision", on_cuda ? "fp16" : Backend::choose(device, "auto").precision()}};
    write_file(pin / "pin.json", record.dump(1));
    write_file(pin / "scenario.toml", read_file(submission.request.file));
    copy_programs(sweep, pin);

    std::vector<std::string> run{"run", pin / "scenario.toml", "--pinned", pin, "--out", out, "--device", device};
    for (const auto& assignment : submission.request.assignments) run.insert(run.end(), {"--set", assignment});
    for (const auto& method : submission.request.only) run.insert(run.end(), {"--only", method});
    write_file(pin / "shard.sh",
               job_script(pin, run, std::format(" --shard \"$SLURM_ARRAY_TASK_ID/{}\"", submission.tasks)));
    write_file(pin / "merge.sh", job_script(pin, {"merge", out}, ""));

    const auto array =
        sbatch(pin / "shard.sh", "shard-%a.log", options, {std::format("--array=0-{}", submission.tasks - 1)});
    std::cout << "shards " << array << '\n';
    if (submission.tasks > 1)
        std::cout << "merge "
                  << sbatch(pin / "merge.sh", "merge.log", options,
                            {"--dependency=afterok:" + array, "--kill-on-invalid-dep=yes"})
                  << '\n';
    tell(std::format("Submitted {} shards on {}. The logs go to {}, and the results to {}", submission.tasks, device,
                     pin.string(), (out / "results.h5").string()));
}

Pin::Pin(const fs::path& folder) : folder_(folder) {
    const auto record = nlohmann::json::parse(read_file(folder / "pin.json"));
    scenario_folder_ = record.at("scenario_folder");
    precision_ = record.at("precision");
    inputs_ = record.at("inputs");
}

void Pin::apply(Request& request, Placement& placement) const {
    request.copied_from = scenario_folder_;
    placement.auto_precision = precision_;
    placement.pinned_sources = folder_ / "sources";
}

void Pin::verify(Planner& planner) const {
    if (inputs_of(planner) != inputs_)
        throw std::runtime_error(
            "the data, the model or another file that the scenario names has changed since the submission; submit it "
            "again");
}

}  // namespace bracket
