#include "core/report/report.hpp"

#include "core/report/tables.hpp"

namespace bracket {

std::string text_report(const Results& results) {
    const auto study = study_of({&results, 1});
    std::string text;
    for (const auto& table : {summary_table(study), seeds_table(study), oracles_table(study)}) {
        if (!table.rows.empty()) text += (text.empty() ? "" : "\n") + render(table, "table");
    }
    return text;
}

}  // namespace bracket
