#include "core/model/templates.hpp"

#include "sensors/base/error.hpp"

namespace bracket {

std::string default_template() { return "a photo of a {}."; }

std::vector<std::string> expand_templates(const std::string& template_or_name) {
    if (template_or_name.find("{}") != std::string::npos) return {template_or_name};
    if (template_or_name != "clip-7") {
        throw InputError("'" + template_or_name + "' has no {} for the class name, and is not the ensemble \"clip-7\"");
    }
    // The seven that CLIP's authors selected for ImageNet.
    return {"itap of a {}.",         "a bad photo of the {}.", "a origami {}.",           "a photo of the large {}.",
            "a {} in a video game.", "art of the {}.",         "a photo of the small {}."};
}

}  // namespace bracket
