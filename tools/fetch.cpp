#include <iostream>

#include "core/data/imagenet_es.hpp"
#include "core/model/model.hpp"
#include "core/store/hub.hpp"
#include "sensors/base/error.hpp"
#include "tools/command.hpp"

namespace bracket {
namespace {

int fetch(const Arguments& arguments) {
    const auto& name = arguments.operands.front();
    std::vector<std::string> datasets;
    for (const auto& download : imagenet_es_downloads()) {
        datasets.push_back(download.name);
        if (edit_distance(name, download.name) > 0 && name != download.repository) continue;
        std::cout << fetch_dataset_file(download.repository, download.file).string() << '\n';
        return 0;
    }
    if (name.find('/') == std::string::npos)
        throw InputError(unknown_name("dataset", name, datasets) + " A model is named as owner/model.");
    const ModelSettings settings{.name = name, .revision = arguments.get("revision", ModelSettings{}.revision)};
    std::ignore = Model(settings, {});  // It takes the files that a run would, and shows that they are sound.
    std::cout << ModelFiles(name, settings.revision, {}).get({"config.json"}).parent_path().string() << '\n';
    return 0;
}

const bool registered = add_command(
    {.name = "fetch",
     .operands = "NAME",
     .summary = "Downloads a model, imagenet-es (26 GB) or imagenet-es-diverse, and prints where it is",
     .options = {{"revision", "REVISION", "a model's branch, tag or commit"}},
     .examples = {"bracket fetch imagenet-es", "HF_HOME=/large/disk bracket fetch google/vit-base-patch16-224"},
     .run = fetch});

}  // namespace
}  // namespace bracket
