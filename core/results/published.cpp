#include "core/results/published.hpp"

#include <algorithm>
#include <format>

namespace bracket {
namespace {

Published::Dataset read_dataset(Setting& table) {
    Published::Dataset dataset{.name = table.at("name").text(),
                               .scenes = table.at("scenes").integer({.low = 1}),
                               .classes = table.at("classes").integer({.low = 2}),
                               .auto_shots = table.get("auto_shots", 1).integer({.low = 1})};
    if (auto* lights = table.find("lights")) {
        for (const auto* light : lights->list()) dataset.lights.push_back(light->text());
    }
    return dataset;
}

}  // namespace

Published::Published(const std::filesystem::path& file) {
    constexpr Range percent{.low = 0, .high = 100};
    auto table = Setting::load(file);
    source = table.at("source").text();
    settings_are_known = table.get("settings_are_known", true).flag();
    table.table("settings").accept_all_keys();

    for (auto* row : table.at("row").list()) {
        Figure figure{.name = row->at("name").text(),
                      .use = row->at("use").text(),
                      .model = (row->find("model") != nullptr ? *row : table).at("model").text(),
                      .light = row->get("light", "").text(),
                      .settings = table.table("settings")};
        figure.settings.overlay(row->table("settings"));
        for (auto* accuracies : row->at("accuracy").items()) {
            figure.dataset = read_dataset(table.at("datasets").at(accuracies->key()));
            if (figure.use != "fixed") {
                figure.accuracy = accuracies->number(percent);
                figures.push_back(figure);
                continue;
            }
            for (int number = 1; const auto* accuracy : accuracies->list()) {
                auto& cell = figures.emplace_back(figure);
                cell.name = std::format("{}-{}", figure.name, number);
                cell.exposure = number++;
                cell.accuracy = accuracy->number(percent);
            }
        }
    }
    table.refuse_unknown_keys();
    std::ranges::stable_sort(figures, {}, [](const Figure& figure) { return figure.dataset.name; });
}

}  // namespace bracket
