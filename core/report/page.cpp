#include <format>
#include <ranges>
#include <set>

#include "core/report/accuracy_plots.hpp"
#include "core/report/captions.hpp"
#include "core/report/exposure_plots.hpp"
#include "core/report/gallery.hpp"
#include "core/report/paper.hpp"
#include "core/report/report.hpp"
#include "core/report/study_tables.hpp"
#include "core/report/text.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace {

constexpr std::size_t most_groups = 12;

std::string note(std::string_view words) { return "<p class='note'>" + escape_xml(words) + "</p>\n"; }

std::string html(const Table& table) { return table.rows.empty() ? "" : render(table, "html"); }

std::string folded(std::string_view heading, const std::string& content, bool is_open = false) {
    if (content.empty()) return "";
    return std::format("<details{}><summary>{}</summary>\n{}</details>\n", is_open ? " open" : "", escape_xml(heading),
                       content);
}

std::string plot(const std::string& svg) {
    if (svg.empty()) return "";
    return "<figure><button type='button'>Save as SVG</button><div class='scroll'>" + svg + "</div></figure>\n";
}

/// The plots of each group of entries, under what tells the group from the others.
std::string for_each_group(const std::vector<Entries>& groups, const std::function<std::string(const Entries&)>& draw) {
    if (groups.size() == 1) return draw(groups.front());
    std::string content;
    std::size_t drawn = 0;
    for (const auto& group : groups) {
        if (drawn == most_groups) {
            return content +
                   note(std::format("Plots stop at {} of the {} sets of conditions. The tables have them all.",
                                    most_groups, groups.size()));
        }
        const auto settings = shared_settings_of(group);
        const auto plots = draw(group);
        content += folded(settings.empty() ? caption_of(group) : settings, plots, drawn < 2);
        drawn += plots.empty() ? 0 : 1;
    }
    return content;
}

/// Lights across, each with its interval.
Table lights_across(const Entries& entries) {
    std::map<const Entry*, std::map<std::string_view, Score>> scores;
    std::set<std::string_view> lights;
    for (const auto* entry : entries) {
        for (const auto& [light, found] : scores[entry] = score_by_light(entry->marks)) lights.insert(light);
    }
    if (lights.size() < 2) return {};
    std::vector<Table::Column> columns{{"overall", 1}};
    for (const auto light : lights) columns.push_back({std::string(light), 1});
    return tabulate(entries, columns, [&](const Entry& entry) {
        Table::Row row{with_interval(entry.score)};
        for (const auto light : lights)
            row.emplace_back(scores[&entry].contains(light) ? with_interval(scores[&entry][light]) : "");
        return std::vector<Table::Row>{row};
    });
}

std::string accuracy_section(const Study& study) {
    return (has_several_datasets(study) ? html(paper_table(study)) : "") + html(summary_table(study)) +
           folded("Means over seeds", html(seeds_table(study)), true) +
           folded("By light, with 95% intervals", html(lights_across(pointers_to(study.over_seeds))), true);
}

std::string differences_section(const Study& study, const std::vector<Entries>& groups) {
    const auto draw = [](const Entries& group) {
        return "<div class='plots'>" + plot(accuracy_plot(group)) + plot(difference_plot(group)) + "</div>\n";
    };
    return for_each_group(groups, draw) + folded("The table of paired differences", html(pairs_table(study)));
}

std::string latency_section(const Study& study) {
    const auto draw = [](const Entries& group) {
        std::string content;
        bool has_plot = false;
        for (const auto& latency : all_latencies) {
            const auto svg = latency_plot(group, latency);
            content += svg.empty() ? note(std::format("No run has a known time for {}.", latency.meaning))
                                   : folded(latency.meaning, plot(svg), !has_plot);
            has_plot = has_plot || !svg.empty();
        }
        return content;
    };
    return for_each_group(timed_alike(pointers_to(study.over_seeds)), draw) +
           folded("The table of times and fronts", html(latency_table(study)));
}

std::string exposures_section(const Study& study, const std::vector<Entries>& groups) {
    std::map<std::string, const Survey*> surveys;
    for (const auto& survey : study.surveys) surveys.try_emplace(survey.best_fixed.conditions, &survey);
    // A survey may have no runs beside it.
    auto all = groups;
    std::set<std::string> seen;
    for (const auto& group : groups) seen.insert(group.front()->conditions);
    for (const auto& survey : study.surveys) {
        if (seen.insert(survey.best_fixed.conditions).second) all.push_back({&survey.best_fixed});
    }
    const auto draw = [&](const Entries& group) {
        const auto found = surveys.find(group.front()->conditions);
        if (found == surveys.end()) return plot(heat_map(group));
        return plot(heat_map(*found->second)) + (study.surveys.size() > 1 ? note(recommendation(*found->second)) : "");
    };
    return html(oracles_table(study)) + for_each_group(all, draw) +
           folded("The table of each exposure", html(exposures_table(study)));
}

std::string sources_section(std::span<const Results> files) {
    std::string content;
    for (int number = 0; const auto& results : files) {
        std::string scenario;
        for (const auto line : std::views::split(results.scenario, '\n'))
            scenario += escape_xml({line.begin(), line.end()}) + '\n';
        content += folded(std::format("File {}: Bracket {} ({})", ++number, results.version, results.commit),
                          "<pre>" + scenario + "</pre>");
    }
    return content;
}

}  // namespace

std::string html_report(const std::vector<Results>& files) {
    const auto study = study_of(files);
    const auto groups = group_by(pointers_to(study.over_seeds), &Entry::conditions);
    const auto draw_choices = [](const Entries& group) { return plot(choices_plot(group)); };
    std::string links;
    std::string sections;
    for (const auto& [name, content] : {std::pair{"Accuracy", accuracy_section(study)},
                                        {"Differences", differences_section(study, groups)},
                                        {"Latency", latency_section(study)},
                                        {"Exposures", exposures_section(study, groups)},
                                        {"Choices", for_each_group(groups, draw_choices)},
                                        {"Gallery", gallery_html(files, study)},
                                        {"Scenario", sources_section(files)}}) {
        if (content.empty()) continue;
        links += std::format("<a href='#{0}'>{0}</a>", name);
        sections += std::format("<section id='{0}'><h2>{0}</h2>\n{1}</section>\n", name, content);
    }
    return std::format(
        "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
        "<meta name='viewport' content='width=device-width, "
        "initial-scale=1'>\n<title>{0}</title>\n<style>\n{1}</style>\n"
        "</head>\n<body>\n<header><h1>{0}</h1><nav>{2}</nav></header>\n<main>\n{3}</main>\n<script>\n{4}</script>\n"
        "</body>\n</html>\n",
        "Bracket report", read_file(shipped("page/page.css")), links, sections, read_file(shipped("page/page.js")));
}

}  // namespace bracket
