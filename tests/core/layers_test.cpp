// The fast layers against LibTorch's plain ones. Cases tagged [any-cpu] run again with the instruction set capped.

#include <ATen/Version.h>
#include <catch2/generators/catch_generators.hpp>
#include <hwy/targets.h>

#include "core/model/card.hpp"
#include "core/model/inference_layers.hpp"
#include "core/model/row_kernels.hpp"
#include "core/model/task.hpp"
#include "core/model/templates.hpp"
#include "core/store/parallel.hpp"
#include "tests/support/tensors.hpp"

namespace bracket::test {
namespace {

/// Between -1 and 1, with no pattern that a layer would notice.
Tensor scattered(at::IntArrayRef shape) {
    return at::arange(c10::multiply_integers(shape), at::kDouble).square().sin().to(at::kFloat).view(shape);
}

Tensor int8_product(const Tensor& tokens, const Tensor& matrix) {
    const auto layers =
        inference_layers({{"vision.blocks.0.query.weight", {matrix.sizes().vec(), [&] { return matrix; }}}}, {},
                         Backend::choose("cpu", "int8"));
    return layers->add_linear("vision.blocks.0.query", tokens, at::zeros({tokens.size(0), matrix.size(0)}));
}

}  // namespace

TEST_CASE("The fast activations are within 3e-5", "[any-cpu]") {
    const auto activated = [](const Tensor& inputs, Activation activation) {
        auto values = inputs.clone();
        activate(Reals::of(values), values.numel(), activation);
        return values;
    };
    const auto inputs = at::linspace(-12, 12, 4001);
    CHECK(distance(activated(inputs, Activation::gelu), at::gelu(inputs)) < 3e-5);
    CHECK(distance(activated(inputs, Activation::quick_gelu), inputs * (1.702 * inputs).sigmoid()) < 3e-6);
    // Out here one rounding is larger than that.
    const auto huge = at::tensor({-3e4F, 3e4F});
    for (const auto activation : {Activation::gelu, Activation::quick_gelu})
        CHECK(relative_distance(activated(huge, activation), huge.relu()) < 3e-7);
}

TEST_CASE("Attention head by head equals LibTorch's, with large scores and with a mask", "[any-cpu]") {
    const int tokens = GENERATE(1, 16, 37);
    const auto queries = 30 * scattered({2, tokens, 24});
    const auto keys_values = scattered({2, tokens, 48});
    const auto fast = inference_layers({}, {}, {});
    for (const auto& mask : {Tensor(), scattered({2, 1, tokens, tokens}).gt(0).logical_or(at::eye(tokens))}) {
        CHECK(distance(fast->attend(queries, keys_values, 3, mask),
                       Layers({}, {}).attend(queries, keys_values, 3, mask)) < 1e-5);
    }
}

TEST_CASE("An int8 product does not saturate, and survives a huge channel", "[any-cpu]") {
    // These rotate into rows that are all at the highest level.
    auto extreme = at::zeros({20, 768});
    extreme.slice(1, 0, 48).fill_(1);
    CHECK(relative_distance(int8_product(extreme, extreme), at::full({20, 20}, 48.0)) < 4e-3);
    CHECK(relative_distance(int8_product(extreme, -extreme), at::full({20, 20}, -48.0)) < 4e-3);

    for (const int width : {768, 50}) {
        const auto matrix = scattered({33, width}).flip(1).contiguous();
        const auto tokens = scattered({5, width});
        CHECK(relative_distance(int8_product(tokens, matrix), tokens.matmul(matrix.t())) < 0.03);
    }

    // Unrotated, the step would be 100 / 127, and the error a third of the result.
    auto tokens = scattered({5, 768});
    auto matrix = scattered({33, 768}).flip(1).contiguous();
    tokens.select(1, 7).fill_(100);
    matrix.select(1, 7).zero_();
    const auto exact = tokens.matmul(matrix.t());
    CHECK(((int8_product(tokens, matrix) - exact).norm() / exact.norm()).item<double>() < 0.15);

    tokens[2][300] = std::nanf("");
    CHECK(int8_product(tokens, matrix).isnan().all(1).equal(at::arange(5).eq(2)));
}

TEST_CASE("The CPU's gradient layers give LibTorch's gradients, for prompts and for every weight", "[any-cpu]") {
    const Model model({.name = reference("tiny-clip")}, {});
    const auto views = scattered({2, 3, 64, 64});
    const auto gradients = [&](bool fast) {
        auto weights = copy_vision_weights(model.weights(), "");
        const auto prompt = scattered({2, model.shape().width}).clone().requires_grad_();
        for (auto& [name, weight] : weights) weight.requires_grad_();
        const auto pass =
            fast ? model.forward(views, {.prompts = {prompt, prompt}, .weights = weights}, {})
                 : run_vision_tower(Layers(weights, {}), model.architecture(), views, {.prompts = {prompt, prompt}});
        (pass.features * scattered(pass.features.sizes())).sum().backward();
        weights["prompt"] = prompt;
        return weights;
    };
    const auto found = gradients(true);
    for (const auto& [name, expected] : gradients(false)) {
        CAPTURE(name);
        CHECK(relative_distance(found.at(name).grad(), expected.grad()) < 1e-4);
    }
}

TEST_CASE("A recording that does not fit in memory runs again, and gives the same gradient") {
    const auto calls_for_gradient = [](std::int64_t bytes) {
        int calls = 0;
        const auto function = [&](const std::vector<Tensor>& inputs) {
            ++calls;
            return std::vector{inputs[1].sin() * inputs[0], inputs[0] + 1};
        };
        const std::vector inputs{at::full({5}, 2.0), scattered({5}).clone().requires_grad_()};
        at::cat(replay(std::make_shared<Recording>(function, inputs, bytes, at::kCPU), inputs)).sum().backward();
        CHECK(inputs[1].grad().equal(2 * inputs[1].cos()));
        return calls;
    };
    // Each gives its share of the budget back.
    for (int round = 0; round < 3; ++round) CHECK(calls_for_gradient(1'000'000'000) == 1);
    CHECK(calls_for_gradient(1'000'000'000'000) == 2);
}

TEST_CASE("A kept text pass gives the bits of a fresh one, to several threads at once") {
    compute_on_this_thread_only();
    const Model model({.name = reference("tiny-clip")}, {});
    const std::vector<std::string> names{"red star", "red circle", "blue square"};
    const auto tune = [](const Task& task, double shift) {
        const auto prompt = (task.context() + shift).requires_grad_();
        const auto features = task.class_features({prompt});
        (features * scattered(features.sizes())).sum().backward();
        auto result = at::cat({features.detach().flatten(), prompt.grad().flatten()});
        prompt.detach().add_(1);  // As an optimiser would.
        return result;
    };
    const Task keeps_it(model, names, {default_template()});
    const Task keeps_another(model, names, {default_template()});
    const auto other = tune(keeps_another, 0.01);
    const auto fresh = tune(keeps_another, 0);
    CHECK(!fresh.equal(other));
    std::vector<Tensor> kept(12);
    parallel_for(kept.size(), 4, [&](std::size_t index) {
        compute_on_this_thread_only();
        kept[index] = tune(keeps_it, 0);
    });
    for (const auto& result : kept) CHECK(result.equal(fresh));
    CHECK(tune(keeps_it, 0.01).equal(other));
}

TEST_CASE("A card's batch is halved until it fits") {
    struct SmallCard : Layers {
        using Layers::Layers;
        [[nodiscard]] Tensor narrow_norm(const std::string& name, const Tensor& tokens, double epsilon) const override {
            TORCH_CHECK_WITH(OutOfMemoryError, tokens.size(0) <= room, "out of memory");
            return Layers::narrow_norm(name, tokens, epsilon);
        }
        int room = 20;
    };
    const Model model({.name = reference("tiny-clip")}, {});
    SmallCard card(read_all(model.weights().of("vision")), {});
    CHECK(batch_that_fits(card, model.architecture()) == 4);
    card.room = 3;
    CHECK_THROWS_WITH(batch_that_fits(card, model.architecture()), ContainsSubstring("too little free memory"));
}

TEST_CASE("The cap has reached every library", "[.capped]") {
    CHECK(Backend::choose("cpu", "auto").precision() == "fp32");
    CHECK(!cpu_has_vnni());
    CHECK_THAT(Backend{}.arithmetic(), ContainsSubstring("with AVX2"));
    // hwy::SupportedTargets() would lift the cap for the cases that follow.
    hwy::ChosenTarget avx2;
    avx2.Update(HWY_AVX2);
    CHECK(hwy::GetChosenTarget().GetIndex() == avx2.GetIndex());
}

TEST_CASE("The answers are right with the instruction set capped at AVX2") {
    if (!at::get_cpu_capability().starts_with("AVX")) SKIP("this CPU has no AVX2");
    const ScopedVariable onednn("ONEDNN_MAX_CPU_ISA", "AVX2");
    const ScopedVariable libtorch("ATEN_CPU_CAPABILITY", "avx2");
    const auto finished = run_program({fs::read_symlink("/proc/self/exe"), "[any-cpu],[capped]"});
    INFO(finished.out);
    CHECK(finished.code == 0);
}

}  // namespace bracket::test
