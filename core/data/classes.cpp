#include "core/data/classes.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "core/data/text.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"

namespace bracket {
namespace {

constexpr std::size_t class_file_limit_bytes = 4'000'000;

std::string in_words(const std::string& name) { return boost::replace_all_copy(name, "_", " "); }

bool is_number(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

/// Finds things by any of their names, whatever the case, and with underscores for spaces.
class NameIndex {
public:
    void add(const std::string& name, int index) { indices_[normal(name)].insert(index); }

    /// An exact id wins over a name that several share.
    void add_id(const std::string& id, int index) { ids_.emplace(id, index); }

    [[nodiscard]] int find(const std::string& name, std::string_view kind) const {
        if (const auto id = ids_.find(name); id != ids_.end()) return id->second;
        const auto found = indices_.find(normal(name));
        if (found == indices_.end()) {
            std::vector<std::string> known;
            for (const auto& entry : indices_) known.push_back(entry.first);
            throw InputError(unknown_name(kind, name, known));
        }
        if (found->second.size() > 1) {
            throw InputError(
                std::format("'{}' is the name of more than one {}; use its WordNet id or its whole label", name, kind));
        }
        return *found->second.begin();
    }

private:
    static std::string normal(const std::string& name) {
        return boost::to_lower_copy(boost::trim_copy(in_words(composed(name))));
    }

    std::map<std::string, int> ids_;
    std::map<std::string, std::set<int>> indices_;
};

Classes read_imagenet_classes(bool only_imagenet_es) {
    Classes classes;
    for (const auto& [line, fields] : parse_csv(read_file(shipped("imagenet-classes.tsv")), '\t')) {
        if (!fields[0].starts_with('#') && (!only_imagenet_es || fields.at(1) == "1"))
            classes.push_back({.id = fields[0], .name = fields.at(2)});
    }
    return classes;
}

}  // namespace

bool is_wordnet_id(const std::string& name) { return name.size() == 9 && name[0] == 'n' && is_number(name.substr(1)); }

const Classes& imagenet_classes(bool only_imagenet_es) {
    static const auto all = read_imagenet_classes(false);
    static const auto of_imagenet_es = read_imagenet_classes(true);
    return only_imagenet_es ? of_imagenet_es : all;
}

Classes classes_named(const std::vector<std::string>& names) {
    const auto& imagenet = imagenet_classes();
    Classes classes;
    for (const auto& name : names) {
        const auto known = std::ranges::lower_bound(imagenet, name, {}, &Class::id);
        const bool in_imagenet = known != imagenet.end() && known->id == name;
        if (!in_imagenet && is_wordnet_id(name)) {
            throw InputError(std::format("{} is not among ImageNet's 1,000 classes; name the class in words", name));
        }
        classes.push_back(in_imagenet ? *known : Class{.id = name, .name = in_words(name)});
    }
    // Digits can be classes, but a model that is asked for "a photo of a 283" would score at chance without a word.
    if (names.size() > 10 && std::ranges::all_of(names, is_number)) {
        throw InputError(
            "the classes are numbers. If they are ImageNet indices, set data.classes = \"imagenet\"; if not, name them "
            "in words");
    }
    return classes;
}

Classes read_classes(const std::filesystem::path& file) {
    const auto text = composed(read_text(file, class_file_limit_bytes));
    std::vector<std::string> names;
    boost::split(names, text, boost::is_any_of("\r\n"));
    for (auto& name : names) boost::trim(name);
    std::erase_if(names, [](const std::string& name) { return name.empty() || name.starts_with('#'); });
    std::set<std::string> seen;
    for (const auto& name : names) {
        if (!seen.insert(name).second) throw InputError(std::format("{} lists '{}' twice", file.string(), name));
    }
    return classes_named(names);
}

std::vector<int> classes_of_folders(const Classes& classes, const std::vector<std::string>& folders) {
    const auto& imagenet = imagenet_classes();
    NameIndex names;
    for (int index = 0; index < std::ssize(classes); ++index) {
        const auto& [id, name] = classes[index];
        names.add_id(id, index);
        names.add(name, index);
        const auto known = std::ranges::lower_bound(imagenet, id, {}, &Class::id);
        if (known != imagenet.end() && known->id == id) names.add(std::to_string(known - imagenet.begin()), index);
    }
    std::vector<int> indices(folders.size());
    std::ranges::transform(folders, indices.begin(), [&](const auto& folder) { return names.find(folder, "class"); });
    return indices;
}

std::vector<std::int64_t> head_rows(const Classes& classes, const std::vector<std::string>& labels) {
    const auto& imagenet = imagenet_classes();
    const bool unnamed = std::ranges::all_of(labels, &std::string::empty);
    const bool is_imagenet = labels.size() == imagenet.size() &&
                             (unnamed || (labels.front().starts_with("tench") && labels.back().starts_with("toilet")));
    if (unnamed && !is_imagenet) throw InputError("its config.json has no label_names");
    NameIndex names;
    for (int row = 0; row < std::ssize(labels); ++row) {
        if (std::ranges::count(labels, labels[row]) == 1) names.add_id(labels[row], row);
        std::vector<std::string> synonyms;
        for (const auto& synonym : boost::split(synonyms, labels[row], boost::is_any_of(","))) names.add(synonym, row);
        if (!is_imagenet) continue;
        names.add_id(imagenet[row].id, row);
        names.add(imagenet[row].name, row);
    }
    std::vector<std::int64_t> rows;
    std::map<int, std::string> taken_by;
    for (const auto& wanted : classes) {
        const int row = names.find(wanted.id, "label of the model");
        if (!taken_by.emplace(row, wanted.id).second) {
            throw InputError(std::format("the classes '{}' and '{}' are both the model's '{}'", taken_by.at(row),
                                         wanted.id, labels[row]));
        }
        rows.push_back(row);
    }
    return rows;
}

}  // namespace bracket
