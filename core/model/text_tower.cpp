#include "core/model/text_tower.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/embedding.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <malloc.h>

#include <algorithm>

#include "core/model/safetensors.hpp"
#include "core/model/transformer.hpp"

namespace bracket {
namespace {

/// Larger trees repeat the common prefix less often, but attention costs the square of their size.
constexpr std::size_t tree_rows = 128;

struct Row {
    int token = 0;
    int position = 0;
    int parent = -1;
};
using Tree = std::vector<Row>;

/// Takes sentences in sorted order, so each shares its longest prefix with the one before.
class Forest {
public:
    /// Returns the sentence's tree, and its place among that tree's ends.
    std::pair<std::int64_t, std::int64_t> add(const std::vector<int>& sentence) {
        std::size_t shared = 0;
        while (shared < std::min(path_.size(), sentence.size()) &&
               trees.back()[path_[shared]].token == sentence[shared])
            ++shared;
        if (trees.empty() || trees.back().size() + sentence.size() - shared > tree_rows) {
            trees.emplace_back();
            end_rows.emplace_back();
            shared = 0;
        }
        path_.resize(shared);
        for (auto position = shared; position < sentence.size(); ++position) {
            trees.back().push_back({sentence[position], static_cast<int>(position), path_.empty() ? -1 : path_.back()});
            path_.push_back(static_cast<int>(trees.back().size()) - 1);
        }
        end_rows.back().push_back(path_.back());
        return {std::ssize(trees) - 1, std::ssize(end_rows.back()) - 1};
    }

    std::vector<Tree> trees;
    std::vector<std::vector<std::int64_t>> end_rows;  // Of each tree.

private:
    std::vector<int> path_;  // The rows of the last sentence.
};

}  // namespace

Sentences::Sentences(const std::vector<std::vector<int>>& sentences) {
    std::map<std::vector<int>, std::pair<std::int64_t, std::int64_t>> distinct;
    for (const auto& sentence : sentences) distinct[sentence];
    Forest forest;
    for (auto& [sentence, place] : distinct) place = forest.add(sentence);

    const auto trees = std::ssize(forest.trees);
    const auto rows = std::ssize(*std::ranges::max_element(forest.trees, {}, &Tree::size));
    tokens_ = at::zeros({trees, rows}, at::kLong);
    positions_ = at::zeros({trees, rows}, at::kLong);
    mask_ = at::eye(rows, at::kBool).repeat({trees, 1, 1, 1});
    auto tokens = tokens_.accessor<std::int64_t, 2>();
    auto positions = positions_.accessor<std::int64_t, 2>();
    auto mask = mask_.accessor<bool, 4>();
    for (std::int64_t index = 0; index < trees; ++index) {
        const auto& tree = forest.trees[index];
        tree_sizes_.push_back(std::ssize(tree));
        for (std::int64_t row = 0; row < std::ssize(tree); ++row) {
            tokens[index][row] = tree[row].token;
            positions[index][row] = tree[row].position;
            for (int ancestor = tree[row].parent; ancestor >= 0; ancestor = tree[ancestor].parent)
                mask[index][0][row][ancestor] = true;
        }
    }

    const auto most_ends = std::ssize(*std::ranges::max_element(forest.end_rows, {}, std::ranges::size));
    end_rows_ = at::zeros({trees, most_ends}, at::kLong);
    for (std::int64_t index = 0; index < trees; ++index)
        std::ranges::copy(forest.end_rows[index], end_rows_[index].data_ptr<std::int64_t>());
    std::vector<std::int64_t> places(sentences.size());
    std::ranges::transform(sentences, places.begin(), [&](const auto& sentence) {
        const auto [tree, end] = distinct.at(sentence);
        return (tree * most_ends) + end;
    });
    places_ = at::tensor(places);
}

Tensor Sentences::features(const Layers& layers, const Tower& tower, const Prompts& prompts) const {
    std::vector<Tensor> features;
    for (const auto& piece : recall_or_record(layers, tower, prompts))
        features.push_back(replay(piece, prompts).front());
    return at::cat(features).index_select(0, places_);
}

Sentences::Pieces Sentences::recall_or_record(const Layers& layers, const Tower& tower, const Prompts& prompts) const {
    auto kind = hash_of(reinterpret_cast<std::uintptr_t>(&layers));
    for (const auto& prompt : prompts) kind = hash_of(kind, prompt.sizes(), needs_gradients({prompt}));
    const auto values = hash_tensors(prompts);
    {
        const std::scoped_lock lock(mutex_);
        if (!first_passes_.contains(kind)) {
            first_passes_[kind] = {values, record(layers, tower, prompts)};
            // It leaves hundreds of megabytes of gaps between its activations, which no other thread could use.
            if (needs_gradients(prompts)) ::malloc_trim(0);
        }
        if (const auto& first = first_passes_.at(kind); first.prompts == values) return first.pieces;
    }
    return record(layers, tower, prompts);
}

Sentences::Pieces Sentences::record(const Layers& layers, const Tower& tower, const Prompts& prompts) const {
    Prompts copies;  // An optimiser changes the originals.
    for (const auto& prompt : prompts) copies.push_back(prompt.detach().clone().requires_grad_(prompt.requires_grad()));
    const std::int64_t trees_a_piece = layers.backend().device.is_cuda() ? 40 : 4;
    Pieces pieces;
    for (std::int64_t first = 0; first < tokens_.size(0); first += trees_a_piece) {
        const auto end = std::min(first + trees_a_piece, tokens_.size(0));
        const auto piece = [this, first, end, &layers, tower](const Prompts& given) {
            return std::vector{features_in(first, end, layers, tower, given).cpu()};
        };
        pieces.push_back(std::make_shared<Recording>(
            piece, copies, activation_bytes(tower, end - first, tokens_.size(1)), layers.backend().device));
    }
    return pieces;
}

Tensor Sentences::features_in(std::int64_t first_tree, std::int64_t end_tree, const Layers& layers, const Tower& tower,
                              const Prompts& prompts) const {
    const auto device = layers.backend().device;
    const auto own = [&](const Tensor& of_all_trees) { return of_all_trees.slice(0, first_tree, end_tree).to(device); };
    const auto rows = *std::max_element(tree_sizes_.begin() + first_tree, tree_sizes_.begin() + end_tree);
    const auto positions = own(positions_.slice(1, 0, rows));
    const auto with_prompt = [&](const Tensor& tokens, int layer) {
        const auto prompt = prompts[layer].to(device, at::kFloat);
        const auto takes = positions.unsqueeze(2).eq(at::arange(1, prompt.size(0) + 1, positions.options()));
        return tokens.masked_fill(takes.any(2, true), 0) + takes.to(at::kFloat).matmul(prompt);
    };
    auto words = at::embedding(layers.weight("text.tokens"), own(tokens_.slice(1, 0, rows)));
    if (!prompts.empty()) words = with_prompt(words, 0);

    const auto visit = [&](int layer, Tensor& tokens) {
        if (layer > 0 && layer < std::min<std::int64_t>(std::ssize(prompts), tower.blocks))
            tokens = with_prompt(tokens, layer);
    };
    const auto last =
        run_blocks(layers, "text", tower, words + at::embedding(layers.weight("text.positions"), positions),
                   {.depth = tower.blocks,
                    .kept_rows = own(end_rows_),
                    .mask = own(mask_.slice(2, 0, rows).slice(3, 0, rows)),
                    .visit = visit});
    return project(layers, "text", tower, last.flatten(0, 1));
}

}  // namespace bracket
