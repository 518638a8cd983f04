#pragma once

#include "core/report/table.hpp"
#include "core/results/published.hpp"
#include "core/results/results.hpp"

namespace bracket {

struct Check {
    Table table;
    bool passed = false;
};

/// It passes if some figure could be compared, and none that has known settings is missed.
Check check_against_published(const Results& results, const Published& published);

/// Episode by episode. It passes if every earlier run is there, whole, and none has become worse.
Check check_against_earlier(const Results& results, const Results& earlier);

}  // namespace bracket
