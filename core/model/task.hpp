#pragma once

#include <optional>

#include "core/model/model.hpp"
#include "core/model/text_tower.hpp"

namespace bracket {

/// A model, set to choose among some classes.
class Task {
public:
    /// CLIP, which is told the classes' names. Their features are cached.
    Task(const Model& model, const std::vector<std::string>& class_names, const std::vector<std::string>& templates);
    /// A classifier, cut down to these rows of its head.
    Task(const Model& model, const std::vector<std::int64_t>& head_rows);

    [[nodiscard]] const Model& model() const { return *model_; }
    [[nodiscard]] const Head& head() const { return head_; }

    /// The embeddings of the template's words before the class name. Throws InputError if prompts cannot be tuned.
    [[nodiscard]] Tensor context() const;
    /// The class features under these text prompts, with gradients.
    [[nodiscard]] Tensor class_features(const Prompts& prompts) const;

private:
    const Model* model_;
    Head head_;
    std::optional<Sentences> sentences_;  // Only with a single template.
    std::vector<std::int64_t> context_tokens_;
};

}  // namespace bracket
