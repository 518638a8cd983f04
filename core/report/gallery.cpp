#include "core/report/gallery.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <format>
#include <optional>

#include "core/report/captions.hpp"
#include "core/report/text.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/setting.hpp"

namespace bracket {
namespace {

constexpr std::size_t most_scenes = 48;  // of each file
constexpr std::size_t most_runs = 40;

std::string base64(const std::string& bytes) {
    std::string text(4 * ((bytes.size() + 2) / 3), '\0');
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                    static_cast<int>(bytes.size()));
    return text;
}

std::optional<std::size_t> row_of(const RunResults& run, const GalleryScene& episode) {
    for (std::size_t row = 0; row < run.scene.size(); ++row) {
        if (run.repeat[row] == 0 && run.scene[row] == episode.scene && run.light[row] == episode.light) return row;
    }
    return std::nullopt;
}

std::string name_of_picture(int number) { return number == 0 ? "auto" : std::to_string(number); }

struct Answers {
    std::string truth;
    std::string rows;
    std::map<int, std::vector<std::string>> keepers;  ///< by picture
};

/// Whether the run's frames with no number are the gallery's auto shot, which is metered as the camera does by default.
bool uses_default_meter(const RunResults& run) {
    if (run.policy != "auto") return false;
    auto method = Setting::parse(run.parameters, run.name);
    auto& meter = method.table("auto");
    return meter.get("metering", "average").text() == "average" && meter.get("compensation", 0).number() == 0;
}

Answers answers_to(const GalleryScene& episode, const Entries& entries, const std::vector<std::string>& labels) {
    Answers answers;
    for (std::size_t index = 0; index < std::min(entries.size(), most_runs); ++index) {
        const auto& run = *entries[index]->runs.front();
        const auto row = row_of(run, episode);
        if (!row) continue;
        std::vector<std::string> kept;
        for (const int number : distinct_kept(run, *row)) {
            const bool is_pictured = number > 0 || uses_default_meter(run);
            if (is_pictured) answers.keepers[number].push_back(labels[index]);
            kept.push_back(is_pictured ? name_of_picture(number) : "auto or composed");
        }
        answers.truth = run.class_names.at(run.label[*row]);
        const bool is_right = run.predicted[*row] == run.label[*row];
        answers.rows += std::format("<tr><td>{}</td><td class='{}'>{} {}</td><td>{}</td></tr>\n",
                                    escape_xml(labels[index]), is_right ? "right" : "wrong", is_right ? "✓" : "✗",
                                    escape_xml(run.class_names.at(run.predicted[*row])), join(kept));
    }
    return answers;
}

std::string picture(const std::string& jpeg, const std::string& name, const std::string& setting,
                    std::vector<std::string> keepers) {
    const auto tip = keepers.empty() ? setting : setting + "; kept by " + join(keepers);
    for (auto& keeper : keepers) keeper = shortened(keeper, 24);
    return std::format(
        "<div class='{}' title='{}'><img alt='{}' src='data:image/jpeg;base64,{}'><b>{}</b><span>{}</span>"
        "<em>{}</em></div>\n",
        keepers.empty() ? "shot" : "shot kept", escape_xml(tip), escape_xml(setting), base64(jpeg), name,
        escape_xml(setting), escape_xml(first_few(keepers, 2)));
}

std::string card(const GalleryScene& episode, const Entries& entries, const std::vector<std::string>& labels,
                 bool is_open) {
    auto answers = answers_to(episode, entries, labels);
    if (answers.rows.empty()) return "";
    const auto& run = *entries.front()->runs.front();
    std::string pictures;
    for (int number = 0; number < std::min(std::ssize(episode.jpegs), std::ssize(run.isos) + 1); ++number) {
        if (episode.jpegs[number].empty()) continue;
        const auto* unset = run.captures == "none" ? "as it is" : "auto-exposure";
        pictures += picture(episode.jpegs[number], name_of_picture(number),
                            number == 0 ? unset : spell_exposure(run, number), answers.keepers[number]);
    }
    return std::format(
        "<details class='scene'{}><summary><b>{}</b> <span>{}{}</span></summary><p class='caption'>{}</p>\n"
        "<div class='sheet'>{}</div>\n<div "
        "class='answers'><table><tr><th>method</th><th>answer</th><th>kept</th></tr>\n"
        "{}</table></div>{}</details>\n",
        is_open ? " open" : "", escape_xml(answers.truth), escape_xml(episode.scene),
        episode.light.empty() ? "" : escape_xml(", under " + episode.light), escape_xml(full_caption_of(entries)),
        pictures, answers.rows,
        entries.size() > most_runs
            ? std::format("<p class='note'>The first {} of {} runs.</p>", most_runs, entries.size())
            : "");
}

}  // namespace

std::string gallery_html(std::span<const Results> files, const Study& study) {
    std::map<std::string, std::pair<Entries, std::vector<std::string>>> by_conditions;
    for (const auto& group : group_by(pointers_to(study.runs), &Entry::conditions))
        by_conditions[group.front()->conditions] = {group, labels_of(group)};
    std::string html;
    for (const auto& results : files) {
        for (std::size_t index = 0; index < std::min(results.gallery.size(), most_scenes); ++index) {
            const auto& [entries, labels] = by_conditions[results.gallery[index].conditions];
            html += card(results.gallery[index], entries, labels, index < 2);
        }
        if (results.gallery.size() > most_scenes)
            html +=
                std::format("<p class='note'>The first {} of {} scenes.</p>\n", most_scenes, results.gallery.size());
    }
    return html;
}

}  // namespace bracket
