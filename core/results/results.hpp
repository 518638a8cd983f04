#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace bracket {

/// One method's results, a column for each quantity and a row for each episode. docs/results.md says what each means.
struct RunResults {
    std::string method;
    int seed = 0;
    std::string parameters;
    std::string files;
    std::string model;
    std::string model_hash;
    std::string device;
    std::string precision;
    int threads = 0;
    int batch = 0;
    std::string captures;
    std::string studio;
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

    std::vector<std::string> class_ids;
    std::vector<std::string> class_names;
    std::vector<double> isos;
    std::vector<double> shutters_s;
    std::vector<double> apertures;
};

struct Results {
    std::string scenario;
    std::string version;
    std::string commit;
    std::vector<RunResults> runs;
};

/// Writes a new file and renames it into place, so a reader or a crash never meets half of one.
void write_results(const std::filesystem::path& file, const Results& results);

/// Throws InputError, naming the file, if it is not a results file or is from a later Bracket.
Results read_results(const std::filesystem::path& file);

/// Writes FOLDER/results.h5, if there are any runs. If the file that was there has episodes that the new one lacks, it
/// moves to FOLDER/earlier/, and its new path is returned.
std::filesystem::path publish_results(const std::filesystem::path& folder, const Results& results);

}  // namespace bracket
