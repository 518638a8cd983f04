#include <nlohmann/json.hpp>

#include <format>
#include <mutex>

#include "core/data/imagenet_es.hpp"
#include "core/plan/scenario.hpp"
#include "core/run/roll.hpp"
#include "core/store/parallel.hpp"
#include "core/store/progress.hpp"
#include "sensors/camera/studio.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/jpeg.hpp"
#include "sensors/io/linear_image.hpp"
#include "tools/run_sweep.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

using Json = nlohmann::json;

Json as_json(const Exposure& exposure) { return {exposure.iso, exposure.shutter_s, exposure.f_number}; }

/// CLASS/FILE for each scene, with the extension of the captures.
std::vector<std::string> file_names(const Dataset& dataset, const Labels& labels, const std::string& extension) {
    std::vector<std::string> names;
    std::set<std::string> taken;
    for (const auto& scene : dataset.scenes) {
        const auto& folder = labels.classes[labels.of_scene[names.size()]].id;
        if (folder.find('/') != std::string::npos || folder.starts_with('.'))
            throw InputError(std::format("the class '{}' cannot name a folder", folder));
        const auto stem = std::format("{}/{}", folder, fs::path(scene.id).stem().string());
        auto name = stem + extension;
        for (int number = 2; !taken.insert(name).second; ++number)
            name = std::format("{}_{}{}", stem, number, extension);
        names.push_back(name);
    }
    return names;
}

/// Writes the very frames that a run with this seed would simulate, and returns the exposure that the meter chose.
Exposure export_episode(const Dataset& dataset, int seed, const Photo& scene, const std::string& light,
                        const fs::path& split, const std::string& name) {
    auto simulator = dataset.studio->point_at(scene.file, light);
    const auto write = [&](const char* kind, int number, const Exposure& exposure, const Random& noise) {
        const auto file = split / kind / light / std::format("param_{}", number) / name;
        if (fs::exists(file)) return;
        const auto picture =
            simulator.isp().develop_uncompressed(simulator.expose(exposure, noise), simulator.binning());
        const int quality = dataset.studio->camera.isp.jpeg_quality;
        if (quality > 0) {
            write_file(file, encode_jpeg(picture, quality));
        } else {
            write_image(file, picture);
        }
    };
    const auto roll = [&](int repeat) { return Roll(episode_random(seed, scene.id, light, repeat), repeat); };
    const auto metered = simulator.meter(Metering::average);
    for (int repeat = 0; repeat < auto_shots; ++repeat)
        write(auto_folder, repeat + 1, metered, roll(repeat).next(Metering::average).shot.noise);
    for (int number = 1; const auto& exposure : dataset.exposures)
        write(manual_folder, number++, exposure, roll(0).next(exposure).shot.noise);
    return metered;
}

/// An interrupted export is carried on. Anything else in the way is left as it is.
void claim(const fs::path& split, const Json& record) {
    if (fs::exists(split) && !fs::is_empty(split)) {
        const auto earlier =
            Json::parse(fs::exists(split / export_record) ? read_file(split / export_record) : "", nullptr, false);
        if (!earlier.is_object() || earlier.value("identity", "") != record.value("identity", ""))
            throw InputError(std::format("{} already holds other data; choose another folder", split.string()));
        return;
    }
    write_file(split / export_record, record.dump(1));
}

int export_captures(const Arguments& arguments) {
    const auto split = fs::path(arguments.required("out")) / "es-test";
    const Scenario scenario(find_scenario(arguments.operands.front()), arguments.all("set"));
    const auto [dataset, labels] = scenario.data.open();
    if (!dataset.studio) throw InputError("only simulated data can be exported; data.kind must be \"simulated\"");
    if (!dataset.dealt_lights.empty())
        throw InputError("an export has every scene under every light; set data.one_light_each when you read it");
    const bool is_jpeg = dataset.studio->camera.isp.jpeg_quality > 0;
    if (!is_jpeg)
        tell("note: this camera does not compress, so the captures are PNG; for JPEG, set camera.isp.jpeg_quality");
    const auto names = file_names(dataset, labels, is_jpeg ? ".JPEG" : ".png");

    Json record{{"dataset", dataset.name},
                {"seed", scenario.seed},
                {"lights", dataset.lights},
                {"studio", dataset.studio_values}};
    for (const auto& known : labels.classes) record["classes"].push_back(known.id);
    for (const auto& exposure : dataset.exposures) record["exposures"].push_back(as_json(exposure));
    for (std::size_t scene = 0; scene < names.size(); ++scene)
        record["scenes"][names[scene]] = dataset.scenes[scene].id;
    auto identity = hash_of(record.dump());
    for (const auto& light : dataset.lights) identity = hash_of(identity, dataset.hash(light));
    record["identity"] = identity.hex();
    claim(split, record);

    Progress progress("Exporting", "scenes", std::ssize(names));
    std::mutex mutex;
    parallel_for(names.size(), thread_count(), [&](std::size_t index) {
        compute_on_this_thread_only();
        const auto& scene = dataset.scenes[index];
        if (!is_hdr_file(scene.file)) write_file(split / test_references_folder / names[index], read_file(scene.file));
        for (const auto& light : dataset.lights) {
            const auto metered = export_episode(dataset, scenario.seed, scene, light, split, names[index]);
            const std::scoped_lock lock(mutex);
            record["auto_exposures"][light][names[index]] = as_json(metered);
        }
        progress.advance();
    });
    write_file(split / export_record, record.dump(1));
    tell(std::format("Wrote {} captures to {}",
                     names.size() * dataset.lights.size() * (dataset.exposures.size() + auto_shots), split.string()));
    return 0;
}

const bool registered = add_command(
    {.name = "export",
     .operands = "SCENARIO",
     .summary = "Writes a scenario's simulated captures as files, in ImageNet-ES's layout",
     .options = {{"out,o", "DIR", "the root of the new dataset"},
                 {"set", "KEY=VALUE", "changes a key of the scenario", true}},
     .examples = {"bracket export demo -o demo-es", "bracket export hdr --set camera.isp.jpeg_quality=95 -o hdr-es"},
     .run = export_captures});

}  // namespace
}  // namespace bracket
