#include "core/model/task.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <format>

#include "core/api/toolbox.hpp"
#include "core/model/safetensors.hpp"
#include "core/store/parallel.hpp"
#include "core/store/progress.hpp"
#include "core/store/shelf.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

using Sentence = std::vector<int>;

Sentence tokenise(const Model& model, const std::string& pattern, const std::string& class_name) {
    const auto prompt = boost::replace_all_copy(pattern, "{}", class_name);
    auto sentence = model.tokenizer().encode(prompt);
    if (std::ssize(sentence) > model.architecture().context_tokens) {
        throw InputError(std::format("the prompt '{}' has {} tokens, and the model takes {}", prompt, sentence.size(),
                                     model.architecture().context_tokens));
    }
    sentence.erase(std::ranges::find(sentence, model.tokenizer().end_token()) + 1, sentence.end());
    return sentence;
}

Tensor features_of(const Sentences& sentences, const Model& model, const Prompts& prompts) {
    return sentences.features(model.text_layers(needs_gradients(prompts)), model.text_tower(), prompts);
}

/// The normalised mean over the templates of each class's unit feature, in fp32 at any precision.
Tensor encode_classes(const Model& model, const std::vector<std::string>& class_names,
                      const std::vector<std::string>& templates) {
    constexpr std::size_t names_a_job = 128;
    auto names = class_names;
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());  // Classes of one name must tie exactly.

    std::vector<Tensor> parts((names.size() + names_a_job - 1) / names_a_job);
    Progress progress("Class names", "batches", std::ssize(parts) * std::ssize(templates));
    parallel_for(parts.size(), thread_count(), [&](std::size_t job) {
        compute_on_this_thread_only();
        for (const auto& pattern : templates) {
            std::vector<Sentence> sentences;
            for (auto name = job * names_a_job; name < std::min(names.size(), (job + 1) * names_a_job); ++name) {
                sentences.push_back(tokenise(model, pattern, names[name]));
            }
            const auto features = features_of(Sentences(sentences), model, {});
            parts[job] = parts[job].defined() ? parts[job] + features : features;
            progress.advance();
        }
    });
    std::vector<std::int64_t> rows(class_names.size());
    std::ranges::transform(class_names, rows.begin(),
                           [&](const auto& name) { return std::ranges::lower_bound(names, name) - names.begin(); });
    return unit(at::cat(parts)).index_select(0, at::tensor(rows));
}

}  // namespace

Task::Task(const Model& model, const std::vector<std::string>& class_names, const std::vector<std::string>& templates)
    : model_(&model) {
    const auto features = cached("classes", hash_of(model.encoding_key(), class_names, templates),
                                 [&] { return to_bytes(encode_classes(model, class_names, templates)); });
    head_ = {.class_features =
                 from_bytes(features, {std::ssize(class_names), model.architecture().feature_size}, at::kFloat),
             .scale = model.weights().at("logit_scale").exp().item<double>()};
    if (templates.size() != 1) return;

    const auto& pattern = templates.front();
    const auto opening = model.tokenizer().encode(pattern.substr(0, pattern.find("{}")));
    auto context_end = opening.end() - 1;
    std::vector<Sentence> sentences;
    for (const auto& name : class_names) {
        sentences.push_back(tokenise(model, pattern, name));
        // A word that runs into the class name is not part of the context.
        context_end =
            std::mismatch(opening.begin(), context_end, sentences.back().begin(), sentences.back().end()).first;
    }
    context_tokens_.assign(opening.begin() + 1, context_end);
    sentences_.emplace(sentences);
}

Task::Task(const Model& model, const std::vector<std::int64_t>& head_rows)
    : model_(&model),
      head_{.class_features = model.weights().at("head.weight").index_select(0, at::tensor(head_rows)),
            .bias = model.weights().at("head.bias").index_select(0, at::tensor(head_rows))} {}

Tensor Task::context() const {
    std::ignore = model_->text_tower();
    if (context_tokens_.empty())
        throw InputError("prompts can only be tuned on a single template that has words before its {}");
    return model_->weights().at("text.tokens").index_select(0, at::tensor(context_tokens_));
}

Tensor Task::class_features(const Prompts& prompts) const {
    std::ignore = model_->text_tower();
    const auto too_long = [&](const Tensor& prompt) { return prompt.size(0) > std::ssize(context_tokens_); };
    if (!sentences_ || std::ranges::any_of(prompts, too_long)) {
        throw std::invalid_argument("text prompts need a single template, with at least as many tokens before its {}");
    }
    return features_of(*sentences_, *model_, prompts);
}

}  // namespace bracket
