#include <format>
#include <iostream>

#include "core/results/score.hpp"
#include "core/results/validation.hpp"
#include "core/store/progress.hpp"
#include "sensors/io/files.hpp"
#include "tools/command.hpp"
#include "tools/run_sweep.hpp"

namespace bracket {
namespace {

int validate(const Arguments& arguments) {
    const std::filesystem::path out = arguments.get("out", "results/runs/validation");
    const auto folder = shipped("scenarios/validation");
    const auto run = [&](const char* name, const std::vector<std::string>& own_settings,
                         const std::vector<std::string>& only) {
        auto settings = arguments.all("set");
        // The baseline has a camera and a rig of its own, which changes to the simulator's must not reach.
        if (!own_settings.empty())
            std::erase_if(settings, [](const std::string& setting) {
                return setting.starts_with("camera.") || setting.starts_with("rig.");
            });
        settings.push_back("data.path=" + std::filesystem::absolute(arguments.operands.front()).string());
        settings.insert(settings.end(), own_settings.begin(), own_settings.end());
        const Sweep sweep({.file = folder / "imagenet-es.toml", .assignments = settings, .only = only});
        if (sweep.resolved.find("one_light_each = true") != std::string::npos)
            throw InputError("data.one_light_each: the published figures have every scene under both lights");
        Planner planner(sweep, {.device = arguments.get("device", "auto")});
        const auto outcome = run_sweep(sweep, planner, out / name);
        if (!outcome.failed.empty()) throw std::runtime_error("there are no results for " + join(outcome.failed));
        return outcome.results.runs;
    };
    const auto clean = run("clean", {"data.kind=photos"}, {"auto"}).front();
    if (score(clean).accuracy == 0)
        throw InputError("the model gets none of the plain photographs right; check their folders' names");
    const std::vector plain{"data.camera=" + (folder / "plain-camera.toml").string(),
                            "data.rig=" + (folder / "plain-rig.toml").string()};
    const std::vector comparisons{
        compare_with_imagenet_es("Bracket", run("simulated", {}, {}), clean),
        compare_with_imagenet_es("Plain brightness scaling", run("baseline", plain, {}), clean)};
    write_file(out / "validation.csv", validation_csv(comparisons));
    write_file(out / "validation.svg", validation_svg(comparisons));
    tell(std::format("Wrote validation.csv and validation.svg in {}", out.string()));

    std::cout
        << std::format(
               "{} on {} photographs, {:.1f}% clean: simulated captures against published figures for real ones\n\n",
               clean.model, score(clean).scenes, score(clean).accuracy)
        << std::format("{:<25}  cells  mean_error  correlation  auto_error_l1  auto_error_l5\n", "simulation");
    for (const auto& comparison : comparisons) {
        const auto [cells, mean_error, correlation] = agreement(comparison);
        std::cout << std::format("{:<25}  {:>5}  {:>10.1f}  {:>11.3f}", comparison.name, cells, mean_error,
                                 correlation);
        for (const auto& cell : comparison.cells) {
            if (cell.method == "auto") std::cout << std::format("  {:>+13.1f}", cell.simulated - cell.real);
        }
        std::cout << '\n';
    }
    return 0;
}

const bool registered =
    add_command({.name = "validate",
                 .operands = "PHOTOS",
                 .summary = "Compares the simulator with ResNet-50's published accuracies on the real ImageNet-ES",
                 .options = {{"out,o", "DIR", "where results and the plot go; the default is results/runs/validation"},
                             {"set", "KEY=VALUE", "changes a key of scenarios/validation/imagenet-es.toml", true},
                             {"device", "DEVICE", "auto (the default), cpu, cuda or cuda:N"}},
                 .examples = {"bracket validate imagenet-val --set data.limit=200"},
                 .run = validate});

}  // namespace
}  // namespace bracket
