#include "core/report/report.hpp"

#include <algorithm>
#include <format>

#include "core/report/latency.hpp"
#include "core/report/paper.hpp"
#include "core/report/study_tables.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

struct Kind {
    std::string_view name;
    Table (*make)(const Study&);
    std::string_view needs = "runs";
};

constexpr std::array<Kind, 8> kinds{{{"summary", summary_table},
                                     {"lights", lights_table},
                                     {"seeds", seeds_table, "sweep over seeds"},
                                     {"pairs", pairs_table, "two runs with the same model, scenes and lights"},
                                     {"latency", latency_table},
                                     {"oracles", oracles_table, "survey of the exposures"},
                                     {"exposures", exposures_table, "survey of the exposures"},
                                     {"paper", paper_table}}};

std::string overview(const Study& study, std::string_view format) {
    std::vector<std::string> parts;
    for (const auto& table : {summary_table(study), seeds_table(study), oracles_table(study)}) {
        if (!table.rows.empty()) parts.push_back(render(table, format));
    }
    return join(parts, "\n");
}

}  // namespace

std::string text_report(const Results& results) { return overview(study_of({&results, 1}), "table"); }

std::vector<std::string> table_names() {
    std::vector<std::string> names;
    for (const auto& kind : kinds) names.emplace_back(kind.name);
    return names;
}

std::string table_report(std::span<const Results> files, std::string_view name, std::string_view format) {
    const auto study = study_of(files);
    if (name.empty()) {
        const bool is_for_programs = format == "csv" || format == "json";
        if (!is_for_programs && !has_several_datasets(study)) return overview(study, format);
        name = is_for_programs ? "summary" : "paper";
    }
    const auto* kind = std::ranges::find(kinds, name, &Kind::name);
    if (kind == kinds.end()) throw InputError(unknown_name("table", name, table_names()));
    const auto table = kind->make(study);
    if (table.rows.empty())
        throw InputError(std::format("the table '{}' is empty: these results have no {}", name, kind->needs));
    return render(table, format);
}

}  // namespace bracket
