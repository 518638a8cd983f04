#include "core/report/exposure_plots.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <set>

#include "core/report/captions.hpp"
#include "core/report/figure.hpp"
#include "core/report/text.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

constexpr std::size_t most_layers = 40;
constexpr std::size_t most_lights = 8;
constexpr std::size_t longest_label = 56;

/// A percentage for each exposure, or NaN.
struct Layer {
    std::string label;
    std::vector<double> values;
};

/// Where each exposure falls along ISO, shutter or aperture.
struct Scale {
    std::vector<std::string> labels;
    std::vector<double> places;

    Scale(const std::vector<double>& values, std::string (*spell)(double)) {
        const auto known = [](double value) { return std::isnan(value) ? -1 : value; };
        std::map<double, double> distinct;
        for (const double value : values) distinct[known(value)];
        for (auto& [value, place] : distinct) {
            place = count();
            labels.push_back(spell(value < 0 ? std::nan("") : value));
        }
        for (const double value : values) places.push_back(distinct[known(value)]);
    }

    [[nodiscard]] double count() const { return static_cast<double>(labels.size()); }
    [[nodiscard]] const std::string& label_of(std::size_t exposure) const {
        return labels[static_cast<std::size_t>(places[exposure])];
    }
};

struct Settings {
    Scale iso;
    Scale shutter;
    Scale aperture;

    explicit Settings(const RunResults& run)
        : iso(run.isos, spell_iso), shutter(run.shutters_s, spell_shutter), aperture(run.apertures, spell_aperture) {}

    /// Whether a grid would give each exposure its own cell, and be neither mostly empty nor too wide.
    [[nodiscard]] bool suit_grid() const {
        std::set<std::array<double, 3>> cells;
        for (std::size_t index = 0; index < iso.places.size(); ++index)
            cells.insert({iso.places[index], shutter.places[index], aperture.places[index]});
        return cells.size() == iso.places.size() && iso.count() * aperture.count() <= 36 &&
               iso.count() * shutter.count() * aperture.count() <= 4 * static_cast<double>(cells.size());
    }
};

/// One hue that darkens with the value, so that it survives printing in grey.
std::string shade(double percent) {
    constexpr std::array<std::array<double, 3>, 3> stops{{{244, 249, 254}, {107, 174, 214}, {8, 48, 107}}};
    const std::size_t stop = percent < 50 ? 0 : 1;
    std::string colour = "#";
    for (std::size_t channel = 0; channel < 3; ++channel) {
        const double level = std::lerp(stops.at(stop).at(channel), stops.at(stop + 1).at(channel),
                                       (percent / 50) - static_cast<double>(stop));
        colour += std::format("{:02x}", std::lround(level));
    }
    return colour;
}

void draw_cell(Figure& figure, double x, double y, double width, double height, const Layer& layer, std::size_t index) {
    const double value = layer.values.at(index);
    if (std::isnan(value)) return;
    figure.box(x + 1, y + 1, width - 2, height - 2, shade(value),
               std::format("exposure {}: {:.1f}%", index + 1, value));
    const auto words = value > 0 && value < 1 && width < 44 ? "<1" : with_decimals(value, width < 44 ? 0 : 1);
    const auto on_light = value == 0 ? Figure::faint : Figure::ink;
    figure.text(x + (width / 2), y + (height / 2), words, "middle", value > 62 ? "white" : on_light);
}

double width_of_labels(const std::vector<Layer>& layers) {
    double width = 60;
    for (const auto& layer : layers) width = std::max(width, Figure::width_of(shortened(layer.label, longest_label)));
    return width + 8;
}

/// A row for each layer and a column for each exposure, which suits any list of exposures.
std::string draw_list(Figure figure, const Settings& settings, const std::vector<Layer>& layers) {
    constexpr double cell_px = 34;
    constexpr double row_px = 24;
    const double left = width_of_labels(layers);
    const auto count = settings.iso.places.size();
    const auto x = [&](std::size_t index) { return left + (cell_px * static_cast<double>(index)); };
    double y = 6;
    for (const auto& [name, scale] :
         {std::pair{"aperture", &settings.aperture}, {"shutter, s", &settings.shutter}, {"ISO", &settings.iso}}) {
        figure.text(left - 8, y, name, "end", Figure::faint);
        for (std::size_t first = 0, end = 0; first < count; first = end) {
            while (end < count && scale->places[end] == scale->places[first]) ++end;
            figure.text((x(first) + x(end)) / 2, y, scale->label_of(first), "middle", Figure::ink, "font-size='10'");
            figure.line(x(first) + 2, y + 8, x(end) - 2, y + 8, Figure::rule);
        }
        y += 18;
    }
    figure.text(left - 8, y, "exposure", "end", Figure::faint);
    for (std::size_t index = 0; index < count; ++index)
        figure.text(x(index) + (cell_px / 2), y, std::to_string(index + 1), "middle", Figure::faint, "font-size='10'");
    y += 10;
    for (const auto& layer : layers) {
        figure.text(left - 8, y + (row_px / 2), shortened(layer.label, longest_label), "end");
        for (std::size_t index = 0; index < count; ++index)
            draw_cell(figure, x(index), y, cell_px, row_px, layer, index);
        y += row_px;
    }
    return figure.svg(x(count), y + 4);
}

/// A row of panels for each layer: a panel for each aperture, with ISO across and the shutter down.
std::string draw_grid(Figure figure, const Settings& settings, const std::vector<Layer>& layers) {
    constexpr double cell_px = 56;
    constexpr double row_px = 28;
    const auto& [iso, shutter, aperture] = settings;
    const double left = width_of_labels(layers) + 60;
    const double panel_px = (cell_px * iso.count()) + 18;
    const auto x = [&](double panel, double column) { return left + (panel * panel_px) + (column * cell_px); };
    figure.text(left - 8, 26, "ISO", "end", Figure::faint);
    for (double panel = 0; const auto& f_number : aperture.labels) {
        figure.text(x(panel, iso.count() / 2), 6, f_number, "middle", Figure::ink, "font-weight='bold'");
        for (double column = 0.5; const auto& label : iso.labels)
            figure.text(x(panel, column++), 26, label, "middle", Figure::faint);
        ++panel;
    }
    double top = 36;
    for (const auto& layer : layers) {
        figure.text(0, top + (row_px * shutter.count() / 2), shortened(layer.label, longest_label), "start",
                    Figure::ink, "font-weight='bold'");
        for (double row = 0.5; const auto& label : shutter.labels)
            figure.text(left - 8, top + (row_px * row++), label + " s", "end", Figure::faint);
        for (std::size_t index = 0; index < layer.values.size(); ++index) {
            draw_cell(figure, x(aperture.places[index], iso.places[index]), top + (row_px * shutter.places[index]),
                      cell_px, row_px, layer, index);
        }
        top += (row_px * shutter.count()) + 14;
    }
    return figure.svg(x(aperture.count(), 0) - 18, top - 10);
}

std::string draw_accuracies(Figure figure, const RunResults& run, const std::vector<Oracles::Fixed>& exposures) {
    const std::vector unknown(exposures.size(), std::nan(""));
    std::vector<Layer> layers{{"overall", unknown}};
    std::map<std::string_view, std::vector<double>> lights;
    for (std::size_t index = 0; index < exposures.size(); ++index) {
        layers.front().values[index] = exposures[index].overall.accuracy;
        for (const auto& [light, found] : exposures[index].by_light)
            lights.try_emplace(light, unknown).first->second[index] = found.accuracy;
    }
    if (lights.size() > most_lights)
        figure.note(std::format("The {} lights are too many to draw apart.", lights.size()));
    if (lights.size() > 1 && lights.size() <= most_lights) {
        for (const auto& [light, values] : lights) layers.push_back({std::string(light), values});
    }
    if (std::ranges::any_of(exposures, [](const auto& fixed) { return fixed.lacking > 0; }))
        figure.note("Where the camera lacks an exposure, it counts as wrong.");
    const Settings settings(run);
    return settings.suit_grid() ? draw_grid(figure, settings, layers) : draw_list(figure, settings, layers);
}

/// How many episodes kept each exposure.
std::vector<double> times_kept(const Entry& entry) {
    std::vector<double> counts(entry.runs.front()->isos.size());
    for (const auto* run : entry.runs) {
        for (std::size_t row = 0; row < run->scene.size(); ++row) {
            for (const int number : distinct_kept(*run, row)) {
                if (number > 0) ++counts.at(number - 1);
            }
        }
    }
    return counts;
}

/// The exposure that a `fixed` run keeps, or 0 for any other run.
int fixed_number(const Entry& entry) {
    if (entry.runs.front()->policy != "fixed") return 0;
    const auto counts = times_kept(entry);
    const auto is_kept = [](double count) { return count > 0; };
    if (std::ranges::count_if(counts, is_kept) != 1) return 0;
    return static_cast<int>(std::ranges::find_if(counts, is_kept) - counts.begin()) + 1;
}

}  // namespace

std::string heat_map(const Survey& survey) {
    const Figure figure("Top-1 accuracy of each exposure alone, %", full_caption_of({&survey.best_fixed}));
    return draw_accuracies(figure, *survey.best_fixed.runs.front(), survey.oracles.exposures);
}

std::string heat_map(const Entries& entries) {
    auto fixed = entries;
    std::erase_if(fixed, [](const Entry* entry) { return fixed_number(*entry) == 0; });
    if (fixed.size() < 2) return "";
    const auto predictor = [](const Entry& entry) { return entry.runs.front()->predictor; };
    fixed = std::ranges::max(group_by(fixed, predictor), {}, &Entries::size);
    const auto& run = *fixed.front()->runs.front();
    Figure figure("Top-1 accuracy of each fixed exposure, %", full_caption_of(fixed));
    figure.note(std::format("From the runs of fixed+{}.", run.predictor));
    std::vector<Oracles::Fixed> exposures(run.isos.size());
    const auto by_number = group_by(fixed, [](const Entry& entry) { return std::to_string(fixed_number(entry)); });
    if (by_number.size() < fixed.size()) figure.note("Where several runs have one exposure, the first is drawn.");
    for (const auto& same : by_number)
        exposures.at(fixed_number(*same.front()) - 1) = {same.front()->score, score_by_light(same.front()->marks)};
    return draw_accuracies(figure, run, exposures);
}

std::string choices_plot(const Entries& entries) {
    const auto labels = labels_of(entries);
    std::vector<Layer> layers;
    std::vector<std::string> others;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const auto& entry = *entries[index];
        if (fixed_number(entry) > 0) continue;
        auto shares = times_kept(entry);
        double episodes = 0;
        for (const auto* run : entry.runs) episodes += static_cast<double>(run->scene.size());
        for (auto& share : shares) share *= 100 / episodes;
        if (std::ranges::any_of(shares, [](double share) { return share > 0; })) {
            layers.push_back({labels[index], shares});
        } else {
            others.push_back(labels[index]);
        }
    }
    if (layers.empty()) return "";
    Figure figure("Episodes in which each exposure was kept, %", full_caption_of(entries));
    figure.note("A row adds up to more than 100 if its policy keeps several frames.");
    if (!others.empty()) figure.note("These kept only auto or composed frames: " + first_few(others) + ".");
    if (layers.size() > most_layers) {
        figure.note(std::format("The first {} of {} are drawn.", most_layers, layers.size()));
        layers.resize(most_layers);
    }
    return draw_list(figure, Settings(*entries.front()->runs.front()), layers);
}

}  // namespace bracket
