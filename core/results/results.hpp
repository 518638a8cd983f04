#pragma once

#include <filesystem>
#include <limits>
#include <map>
#include <string>
#include <vector>

namespace bracket {

/// One method's results at one point of a sweep, with a column for each quantity and a row for each episode.
/// docs/results.md says what each means.
struct RunResults {
    std::string name;  ///< unique in its file: the method, followed by the swept values
    std::string method;
    std::string policy;
    std::string predictor;
    std::vector<std::string> swept_keys;  ///< those that bear on this method
    std::vector<std::string> swept_values;
    int seed = 0;
    std::string parameters;
    std::string files;
    std::string model;
    std::string model_hash;
    std::string device;
    std::string precision;
    int threads = 0;
    int batch = 0;
    std::string captures;   ///< "simulated", "real", or "none" for plain photographs
    std::string dataset;    ///< such as "ImageNet-ES", or the name of a user's folder
    std::string subset;     ///< why this is not the whole dataset, or empty
    std::string data_hash;  ///< of the content of its pictures
    std::string studio;
    double shot_overhead_s = std::numeric_limits<double>::quiet_NaN();
    std::string conditions;  ///< a hash that runs share if they have the same model, data, lights, classes and seed
    std::string identity;

    std::vector<std::string> scene;
    std::vector<std::string> light;
    std::vector<int> repeat;
    std::vector<int> label;
    std::vector<int> predicted;
    std::vector<double> confidence;
    std::vector<double> capture_s;
    std::vector<double> compute_s;
    std::vector<int> shots;
    std::vector<int> views;
    std::vector<std::vector<int>> kept;  ///< rows of one length, padded with -1
    std::map<std::string, std::vector<double>> logged;
    /// Only in a survey: the class predicted from each exposure alone, or -1 where the camera lacks that exposure.
    std::vector<std::vector<int>> by_exposure;

    std::vector<std::string> class_ids;
    std::vector<std::string> class_names;
    std::vector<double> isos;
    std::vector<double> shutters_s;
    std::vector<double> apertures;
};

/// Small pictures of all the captures of one episode, in repeat 0.
struct GalleryScene {
    std::string conditions;
    std::string scene;
    std::string light;
    std::vector<std::string> jpegs;  ///< the auto shot, then each exposure; empty where there is none
};

struct Results {
    std::string scenario;
    std::string version;
    std::string commit;
    std::vector<RunResults> runs;
    /// For the oracles. Their `predicted`, `confidence` and costs mean nothing.
    std::vector<RunResults> surveys;
    std::vector<GalleryScene> gallery;
    int shard = 0;
    int shards = 1;
};

/// Calls `visit(name, column)` for each column that has a row for each episode, `logged` and `by_exposure` aside.
template <typename Visit, typename... Runs>
void visit_episode_columns(Visit visit, Runs&... runs) {
    visit("scene", runs.scene...);
    visit("light", runs.light...);
    visit("repeat", runs.repeat...);
    visit("label", runs.label...);
    visit("predicted", runs.predicted...);
    visit("confidence", runs.confidence...);
    visit("capture_s", runs.capture_s...);
    visit("compute_s", runs.compute_s...);
    visit("shots", runs.shots...);
    visit("views", runs.views...);
    visit("kept", runs.kept...);
}

/// Writes a new file and renames it into place, so a reader or a crash never meets half of one.
void write_results(const std::filesystem::path& file, const Results& results);

/// Takes the file or its folder. Throws InputError, naming it, if it is not a results file or is from a later Bracket.
/// A shard has only some of the episodes, so it is refused unless it is asked for.
Results read_results(const std::filesystem::path& path, bool may_be_shard = false);

}  // namespace bracket
