#pragma once

#include "core/report/study.hpp"

namespace bracket {

/// HTML for each pictured episode: all its captures, which runs kept each, the true class, and each run's answer.
std::string gallery_html(std::span<const Results> files, const Study& study);

}  // namespace bracket
