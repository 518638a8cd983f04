#include "core/model/text_tower.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/embedding.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <algorithm>

#include "core/model/recompute.hpp"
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
    /// Returns the tree and row of the sentence's last token.
    std::pair<std::int64_t, std::int64_t> add(const std::vector<int>& sentence) {
        std::size_t shared = 0;
        while (shared < std::min(path_.size(), sentence.size()) &&
               trees.back()[path_[shared]].token == sentence[shared])
            ++shared;
        if (trees.empty() || trees.back().size() + sentence.size() - shared > tree_rows) {
            trees.emplace_back();
            shared = 0;
        }
        path_.resize(shared);
        for (auto position = shared; position < sentence.size(); ++position) {
            trees.back().push_back({sentence[position], static_cast<int>(position), path_.empty() ? -1 : path_.back()});
            path_.push_back(static_cast<int>(trees.back().size()) - 1);
        }
        return {std::ssize(trees) - 1, path_.back()};
    }

    std::vector<Tree> trees;

private:
    std::vector<int> path_;  // The rows of the last sentence.
};

}  // namespace

Sentences::Sentences(const std::vector<std::vector<int>>& sentences) {
    std::map<std::vector<int>, std::int64_t> distinct;
    for (const auto& sentence : sentences) distinct[sentence];
    Forest forest;
    std::vector<std::pair<std::int64_t, std::int64_t>> ends;
    for (auto& [sentence, index] : distinct) {
        index = std::ssize(ends);
        ends.push_back(forest.add(sentence));
    }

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
        for (std::int64_t row = 0; row < std::ssize(tree); ++row) {
            tokens[index][row] = tree[row].token;
            positions[index][row] = tree[row].position;
            for (int ancestor = tree[row].parent; ancestor >= 0; ancestor = tree[ancestor].parent)
                mask[index][0][row][ancestor] = true;
        }
    }

    std::vector<std::int64_t> end_rows(ends.size());
    std::ranges::transform(ends, end_rows.begin(), [&](const auto& end) { return (end.first * rows) + end.second; });
    end_rows_ = at::tensor(end_rows);
    std::vector<std::int64_t> indices(sentences.size());
    std::ranges::transform(sentences, indices.begin(), [&](const auto& sentence) { return distinct.at(sentence); });
    distinct_ = at::tensor(indices);
}

Tensor Sentences::features(const LayerSource& layers, const Tower& tower, const Prompts& prompts) const {
    const std::int64_t trees_a_piece = layers().backend().device.is_cuda() ? 16 : 2;
    std::vector<Tensor> pieces;
    for (std::int64_t first = 0; first < tokens_.size(0); first += trees_a_piece) {
        const auto piece = [=, this](const Prompts& given) {
            return std::vector{features_in(first, first + trees_a_piece, layers(), tower, given).cpu()};
        };
        pieces.push_back(recomputed(piece, prompts).front());
    }
    return at::cat(pieces).index_select(0, distinct_);
}

Tensor Sentences::features_in(std::int64_t first_tree, std::int64_t end_tree, const Layers& layers, const Tower& tower,
                              const Prompts& prompts) const {
    const auto device = layers.backend().device;
    const auto own = [&](const Tensor& of_all_trees) { return of_all_trees.slice(0, first_tree, end_tree).to(device); };
    const auto positions = own(positions_);
    const auto with_prompt = [&](const Tensor& tokens, int layer) {
        const auto prompt = prompts[layer].to(device, at::kFloat);
        const auto takes = positions.unsqueeze(2).eq(at::arange(1, prompt.size(0) + 1, positions.options()));
        return tokens.masked_fill(takes.any(2, true), 0) + takes.to(at::kFloat).matmul(prompt);
    };
    auto words = at::embedding(layers.weight("text.tokens"), own(tokens_));
    if (!prompts.empty()) words = with_prompt(words, 0);

    const auto visit = [&](int layer, Tensor& tokens) {
        if (layer > 0 && layer < std::min<std::int64_t>(std::ssize(prompts), tower.blocks))
            tokens = with_prompt(tokens, layer);
    };
    const auto last =
        run_blocks(layers, "text", tower, words + at::embedding(layers.weight("text.positions"), positions),
                   {.depth = tower.blocks, .mask = own(mask_), .visit = visit});
    const auto rows = last.flatten(0, 1);
    const auto ends = end_rows_ - (first_tree * tokens_.size(1));
    return project(layers, "text", tower,
                   rows.index_select(0, ends.masked_select(ends.ge(0).logical_and(ends.lt(rows.size(0)))).to(device)));
}

}  // namespace bracket
