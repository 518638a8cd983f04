#pragma once

#include <string>
#include <vector>

namespace bracket {

/// "a photo of a {}.", where {} stands for the class name.
std::string default_template();

/// A template itself, or the members of a named ensemble. Throws InputError for anything else.
std::vector<std::string> expand_templates(const std::string& template_or_name);

}  // namespace bracket
