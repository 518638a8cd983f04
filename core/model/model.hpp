#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "core/model/tokenizer.hpp"
#include "core/model/vision_tower.hpp"
#include "core/model/weights.hpp"
#include "core/store/hash.hpp"

namespace bracket {

struct ModelSettings {
    std::string name = "openai/clip-vit-base-patch16";  ///< on Hugging Face, or a folder
    std::string revision = "main";
    std::string precision = "auto";
    std::filesystem::path base;  ///< what a folder's name is relative to
};

/// A loaded model on a backend. It never changes, so any thread may use it.
class Model {
public:
    /// On CUDA this settles the backend's padded batch.
    Model(const ModelSettings& settings, const Backend& backend);

    [[nodiscard]] const std::string& name() const { return name_; }
    /// Of the files: config, preprocessing, weights and merges.
    [[nodiscard]] const Hash& hash() const { return hash_; }
    /// Of all that decides an encoding's bits: the files, the arithmetic and our code.
    [[nodiscard]] const Hash& encoding_key() const { return encoding_key_; }
    [[nodiscard]] const Backend& backend() const { return backend_; }
    [[nodiscard]] const Architecture& architecture() const { return architecture_; }
    [[nodiscard]] ModelShape shape() const;
    [[nodiscard]] const Weights& weights() const { return weights_; }

    /// These throw InputError for a model with no text tower.
    [[nodiscard]] const Tower& text_tower() const;
    [[nodiscard]] const Tokenizer& tokenizer() const;

    /// The vision tower at the backend's precision. It is packed on first use, which a warm run never reaches.
    [[nodiscard]] const Layers& fast_vision() const;
    /// The text tower in fp32. Layers that give no gradients are faster.
    [[nodiscard]] const Layers& text_layers(bool with_gradients) const;

    /// A differentiable pass of normalised views. Takes and gives CPU tensors.
    [[nodiscard]] ForwardPass forward(const Tensor& views, const Tuning& tuning, const std::vector<int>& layers) const;

private:
    /// A tower in fp32, with gradients.
    [[nodiscard]] const Layers& differentiable(const std::string& tower) const;

    std::string name_;
    Backend backend_;
    Architecture architecture_;
    Weights weights_;
    std::optional<Tokenizer> tokenizer_;
    Hash hash_;
    Hash encoding_key_;
    mutable std::mutex mutex_;
    mutable std::unique_ptr<Layers> fast_vision_;
    mutable std::unique_ptr<Layers> fast_text_;
    mutable std::map<std::string, std::unique_ptr<Layers>> differentiable_;
};

}  // namespace bracket
