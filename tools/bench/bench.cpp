#include <opencv2/imgproc.hpp>

#include <format>
#include <iostream>

#include "core/plan/plan.hpp"
#include "core/report/table.hpp"
#include "core/run/scheduler.hpp"
#include "core/store/parallel.hpp"
#include "core/store/process.hpp"
#include "core/store/progress.hpp"
#include "core/store/stopwatch.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/jpeg.hpp"
#include "sensors/io/temporary_folder.hpp"
#include "tools/bench/parts.hpp"
#include "tools/bench/random_clip.hpp"
#include "tools/command.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

constexpr int task_classes = 200;

/// A model, some scenes the size of ImageNet-ES's frames, and a cache, all in a folder of their own.
class Bench {
public:
    explicit Bench(const Arguments& arguments) : device_(arguments.get("device", "auto")) {
        ::setenv("BRACKET_CACHE", (folder_ / "cache").c_str(), 1);
        model_ = {.name = arguments.get("model", folder_ / "model"), .precision = arguments.get("precision", "auto")};
        if (fs::exists(model_.name)) model_.name = fs::absolute(model_.name);
        const auto backend = Backend::choose(device_, model_.precision);
        const bool is_random = !arguments.has("model");
        if (is_random) write_random_clip(model_.name);
        encoder = load_encoder(model_, backend);
        for (const auto& [id, name] : imagenet_classes()) {
            // The tiny tokenizer knows few words. Three letters take about as many rows as a real name does.
            const auto letter = [&](std::size_t place) {
                return static_cast<char>('a' + (class_names.size() / place % 26));
            };
            class_ids_.push_back(is_random ? std::format("{} {} {}", letter(1), letter(26), letter(676)) : id);
            class_names.push_back(is_random ? class_ids_.back() : name);
        }
        write_photographs(backend.device.is_cuda() ? 256 : thread_count());
        if (has_text_tower()) write_random_maple(folder_ / "maple", encoder->model().shape());
    }

    [[nodiscard]] bool has_text_tower() const { return encoder->model().shape().has_text_tower(); }
    [[nodiscard]] fs::path photograph() const { return folder_ / "photos" / class_ids_.front() / "0.jpg"; }

    /// From JPEG files or the simulator to saved outcomes, with no view cached.
    Speed time_method(const std::string& use, double most_views_per_s) {
        const Quiet quiet;
        const Scenario scenario(write_scenario(use, task_classes), {});
        const auto [dataset, labels] = scenario.data.open();
        const auto plan = make_plan(scenario, dataset, labels.classes, encoder);
        fs::remove_all(folder_ / "cache/episodes");
        const auto out = folder_ / use;
        const double taken_s = seconds_taken([&] {
            if (const auto failures = run_episodes(plan, out); !failures.empty())
                throw std::runtime_error(failures.begin()->second);
        });
        const auto outcomes = streams_of(plan).front().journal(plan.runs.front(), out).outcomes();
        double whole_views = 0;
        for (const auto& work : outcomes.front().work)
            whole_views += static_cast<double>(work.views) * work.depth / plan.model->shape().blocks;
        return {use, taken_s / static_cast<double>(outcomes.size()), whole_views / most_views_per_s, "s",
                std::format("an episode's {:.0f} views at the encoder's limit", whole_views)};
    }

    /// A whole command for one scene, one view and 1,000 classes, with an empty cache.
    Speed time_cold_start() {
        fs::remove_all(folder_ / "cache");
        return {"cold start", time_command(write_scenario("auto", 1000), {"--set", "data.limit=1"}), start_s(), "s",
                "loading the libraries"};
    }

    /// A whole command for MVP with another k.
    Speed time_warm_run() {
        const auto scenario = write_scenario("mvp", task_classes);
        std::ignore = time_command(scenario, {});
        return {"warm run", time_command(scenario, {"--set", "method.mvp.mvp.keep=2"}), start_s(), "s",
                "loading the libraries"};
    }

    std::shared_ptr<Encoder> encoder;
    std::vector<std::string> class_names;

private:
    void write_photographs(int scenes) const {
        const auto photos = list_photos(shipped("scenarios/demo-photos"));
        for (int scene = 0; scene <= scenes; ++scene) {
            Image frame;
            cv::resize(read_image(photos[scene % photos.size()].file), frame, {1370 - (scene / 20), 1030}, 0, 0,
                       cv::INTER_CUBIC);
            const auto place =
                scene < scenes ? folder_ / "photos" / class_ids_[scene % task_classes] : folder_ / "source";
            write_file(place / std::format("{}.jpg", scene), encode_jpeg(frame, 90));
        }
    }

    /// MVP's 27 x 64 views would take a CPU minutes, so it gets 12 x 8.
    [[nodiscard]] fs::path write_scenario(const std::string& use, int classes) const {
        const bool shoots = use == "lens" || use == "mvp";
        write_file(folder_ / "classes.txt", join({class_ids_.begin(), class_ids_.begin() + classes}, "\n"));
        std::string more = use == "mvp" ? "budget = 12\nviews.count = 8" : "";
        if (use == "promptalign") more = "promptalign = {checkpoint = 'maple', statistics = 'source'}";
        write_file(folder_ / "scenario.toml",
                   std::format("model = {{name = '{}', precision = '{}', source = 'source'}}\nreport.oracles = false\n"
                               "data = {{kind = '{}', path = 'photos', classes = 'classes.txt', lights = "
                               "'l1'}}\n[[method]]\nuse = '{}'\n{}",
                               model_.name, model_.precision, shoots ? "simulated" : "photos", use, more));
        return folder_ / "scenario.toml";
    }

    [[nodiscard]] double time_command(const fs::path& scenario, std::vector<std::string> words) const {
        words.insert(words.begin(), {install_prefix() / "bin/bracket", "run", scenario, "--device", device_, "--out",
                                     folder_ / "out"});
        return seconds_taken([&] { output_of(words); });
    }

    static double start_s() {
        return seconds_taken([] { output_of({install_prefix() / "bin/bracket", "--version"}); });
    }

    TemporaryFolder folder_;
    std::string device_;
    ModelSettings model_;
    std::vector<std::string> class_ids_;
};

int bench(const Arguments& arguments) {
    const std::vector<std::string> parts{"encoder", "views", "text", "simulator", "jpeg",        "auto", "lens", "mvp",
                                         "zero",    "mta",   "tda",  "tpt",       "promptalign", "cold", "warm"};
    const auto format = arguments.choice("format", table_formats());
    const auto chosen = arguments.has("only") ? arguments.all("only") : parts;
    for (const auto& part : chosen) {
        if (std::ranges::count(parts, part) == 0) throw InputError("--only: " + unknown_name("part", part, parts));
    }
    Bench bench(arguments);
    const auto& backend = bench.encoder->model().backend();
    Table table{
        .caption =
            std::format("{}; {} on {}, {} threads", arguments.get("model", "Random weights in CLIP ViT-B/16's shape"),
                        backend.precision(), backend.device_name(), thread_count()),
        .columns = {{"part"}, {"measured", 2}, {"limit", 2}, {"unit"}, {"percent_of_limit", 0}, {"limit_is"}},
        .notes = {
            "Frames are 1370 x 1030. A method's time is for an episode, over 200 classes, with several in flight."}};
    const auto encoder = time_encoder(*bench.encoder);
    const std::map<std::string, std::function<Speed()>> timers{
        {"encoder", [&] { return Speed(encoder); }},
        {"views", [&] { return time_view_cutting(*bench.encoder, bench.photograph()); }},
        {"text", [&] { return time_text_tower(*bench.encoder, bench.class_names); }},
        {"simulator", [&] { return time_simulator(bench.photograph()); }},
        {"jpeg", [&] { return time_jpeg_decoding(bench.photograph()); }},
        {"cold", [&] { return bench.time_cold_start(); }},
        {"warm", [&] { return bench.time_warm_run(); }}};
    for (const auto& part : chosen) {
        if (!bench.has_text_tower() && (part == "text" || part == "tpt" || part == "promptalign")) {
            table.notes.push_back(part + " needs a text tower.");
            continue;
        }
        tell("Timing " + part);
        const auto [name, measured, limit, unit, limit_is] =
            timers.contains(part) ? timers.at(part)() : bench.time_method(part, encoder.limit);
        table.rows.push_back(
            {name, measured, limit, unit, 100 * (unit == "s" ? limit / measured : measured / limit), limit_is});
    }
    std::cout << render(table, format);
    return 0;
}

const bool registered = add_command(
    {.name = "bench",
     .summary = "Times each part of Bracket beside this machine's limit for it",
     .options = {{"model", "MODEL",
                  "a Hugging Face name or a folder; the default is random weights in CLIP ViT-B/16's shape"},
                 {"precision", "PRECISION", "auto (the default), fp32 or int8"},
                 {"device", "DEVICE", "auto (the default), cpu, cuda or cuda:N"},
                 {"only", "PART", "encoder, views, text, simulator, jpeg, a method, cold or warm; may be repeated",
                  true},
                 table_format_option()},
     .examples = {"bracket bench", "bracket bench --precision int8 --only encoder --only zero"},
     .run = bench});

}  // namespace
}  // namespace bracket
