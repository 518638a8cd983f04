// PromptAlign: Hassan et al., NeurIPS 2023. Follows jameelhassan/PromptAlign at 9290564.

#include <bracket.hpp>

namespace {

using namespace bracket;
using Path = std::optional<std::filesystem::path>;

constexpr const char* checkpoint_help =
    "PromptAlign needs MaPLe's ImageNet checkpoint for ViT-B/16, seed1/MultiModalPromptLearner/model.pth.tar-2, from "
    "https://drive.google.com/drive/folders/18ISKsjc18e19Ov2nXOuH228FYBtgUa1O";
constexpr const char* statistics_help =
    "Set promptalign.statistics to a file from `bracket stats --maple` or to a folder of photographs. Or set "
    "promptalign.means and promptalign.variances to the authors' files, from "
    "https://drive.google.com/drive/folders/1ls9jWVFzlh-0t_O9dwxbH_IyCRpehQzK";

class PromptAlign final : public Predictor {
public:
    explicit PromptAlign(Parameters& parameters)
        : checkpoint_(parameters.file("checkpoint", "MaPLe's model.pth.tar-2, which is required")),
          statistics_(
              parameters.file("statistics", "A file from `bracket stats --maple`, or a folder of source photographs")),
          means_(parameters.file("means", "In place of that, the authors' ImgNetpre_vis_means.pt")),
          variances_(parameters.file("variances", "And their ImgNetpre_vis_vars.pt")),
          keep_(parameters.number("keep", 0.1, Range::fraction,
                                  "The share of the views, by lowest entropy, that the prompts are tuned on")),
          steps_(parameters.integer("steps", 1, {.low = 0, .high = 1000},
                                    "AdamW steps for each episode; 0 is plain MaPLe")),
          learning_rate_(parameters.number("learning_rate", 0.04, Range::not_negative,
                                           "AdamW's; the authors use 0.0005 on fine-grained sets")),
          // The authors divide their weight of 100 among three layers, but their loop stops after two.
          align_weight_(parameters.number("align_weight", 100.0 / 3, Range::not_negative,
                                          "Of each layer's alignment loss; 0 is MaPLe with TPT")),
          layers_(parameters.integers("layers", {0, 1}, Range::not_negative,
                                      "The blocks, counted from 0, whose inputs are aligned")) {}

    void prepare(Setup& setup) override {
        const auto context_tokens = setup.context().size(0);
        if (!checkpoint_) throw InputError(std::string("promptalign.checkpoint is not set. ") + checkpoint_help);
        try {
            maple_ =
                Maple(setup.read_tensors(*checkpoint_), setup.model(), setup.weights("class_token").begin()->second);
        } catch (const InputError& error) {
            throw InputError("cannot use " + checkpoint_->string() + ": " + error.what() + ". " + checkpoint_help);
        }
        if (maple_.text_prompts().front().size(0) > context_tokens) {
            throw InputError("the template has fewer tokens before its {} than the checkpoint's prompts replace");
        }
        try {
            source_ = load_source(setup);
        } catch (const InputError& error) {
            throw InputError(error.what() + std::string(". ") + statistics_help);
        }
    }

    Prediction predict(Episode& episode, const Frames& frames) const override {
        const auto& head = episode.head();
        const auto maple = maple_.trainable();
        std::vector<Tensor> tuned;
        for (const auto& [name, tensor] : maple.parameters()) tuned.push_back(tensor);
        AdamW optimiser(tuned, learning_rate_);

        Views kept;
        for (int step = 0; step < steps_; ++step) {
            const auto classes = episode.class_features(maple.text_prompts());
            if (kept.empty()) kept = most_certain_views(episode, episode.views(frames), classes.detach());
            // The other views have no gradient, so only the kept ones take the slow path.
            const auto pass = episode.forward(kept, {.prompts = maple.visual_prompts()}, layers_);
            const auto entropy_loss = entropy(mean_distribution(head.logits(pass.features, classes)));
            const auto align_loss = align_weight_ * misalignment(pass.layers);
            optimiser.minimise(entropy_loss + align_loss);
            episode.log("entropy_loss", entropy_loss.item<double>());
            episode.log("align_loss", align_loss.item<double>());
            for (const auto& [name, tensor] : maple.parameters()) episode.trace("gradient." + name, tensor.grad());
        }

        const at::NoGradGuard no_gradients;
        const auto plain = episode.forward(views_of(frames, 1), {.prompts = maple.visual_prompts()}, {});
        const auto logits = head.logits(plain.features, episode.class_features(maple.text_prompts()));
        episode.trace("logits", logits);
        return Prediction::from_logits(mean_distribution(logits));
    }

private:
    Moments load_source(Setup& setup) const {
        if (statistics_ && !means_ && !variances_) {
            return setup
                .source({.layers = layers_, .pooling = Pooling::per_token}, maple_.visual_prompts(), *statistics_)
                .moments;
        }
        if (statistics_ || !means_ || !variances_) throw InputError("it needs one kind of source statistics");
        const auto model = setup.model();
        const std::vector<std::int64_t> shape{model.blocks, model.tokens + maple_.text_prompts().front().size(0),
                                              model.width};
        const auto layers = at::tensor(layers_);
        if (layers.max().item<int>() >= model.blocks)
            throw InputError("promptalign.layers is beyond the model's last block");
        const auto read = [&](const std::filesystem::path& file) {
            const auto tensors = setup.read_tensors(file);
            if (tensors.size() != 1 || tensors.begin()->second.sizes() != shape) {
                throw InputError(file.string() + " does not hold one tensor of the shape " +
                                 c10::str(at::IntArrayRef(shape)));
            }
            return tensors.begin()->second.index_select(0, layers).to(at::kFloat);
        };
        Moments source{.mean = read(*means_), .variance = read(*variances_)};
        if (source.variance.min().item<double>() < 0)
            throw InputError(variances_->string() + " has negative values, so it holds no variances");
        return source;
    }

    Views most_certain_views(Episode& episode, const Views& views, const Tensor& classes) const {
        const auto logits = episode.head().logits(episode.features(views, maple_.visual_prompts()), classes);
        const auto kept = most_certain(logits, keep_);
        episode.trace("untuned_logits", logits);
        episode.trace("kept", kept);
        return select(views, kept);
    }

    [[nodiscard]] Tensor misalignment(const std::vector<Tensor>& layers) const {
        // In double, the mean of a prompt token over the views is exactly that token. Otherwise, with statistics from
        // the same checkpoint, the gradient of |difference| would be the sign of a rounding error.
        const auto tokens = at::stack(layers, 1).to(at::kDouble);
        const auto mean = tokens.mean(0);
        const auto variance = (tokens - mean).square().mean(0);
        return ((mean - source_.mean).abs() + (variance - source_.variance).abs()).flatten(1).mean(1).sum() / 2;
    }

    Path checkpoint_;
    Path statistics_;
    Path means_;
    Path variances_;
    double keep_;
    int steps_;
    double learning_rate_;
    double align_weight_;
    std::vector<int> layers_;
    Maple maple_;
    Moments source_;
};

}  // namespace

BRACKET_PLUGIN("promptalign",
               "Tunes MaPLe's prompts afresh in each episode, for certainty and for the source's token statistics",
               PromptAlign)
