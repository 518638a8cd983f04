#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "core/model/tokenizer.hpp"
#include "core/model/vision_tower.hpp"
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
    Model(const ModelSettings& settings, const Backend& backend);

    [[nodiscard]] const std::string& name() const { return name_; }
    /// Of the files: config, preprocessing, weights and merges.
    [[nodiscard]] const Hash& hash() const { return hash_; }
    /// Of all that decides an encoding's bits: the files, the arithmetic and our code.
    [[nodiscard]] const Hash& encoding_key() const { return encoding_key_; }
    [[nodiscard]] const Backend& backend() const { return backend_; }
    [[nodiscard]] const Architecture& architecture() const { return architecture_; }
    [[nodiscard]] ModelShape shape() const;
    /// In fp32 on the CPU, named as `read_weights` says.
    [[nodiscard]] const Tensors& weights() const { return weights_; }

    /// These throw InputError for a model with no text tower.
    [[nodiscard]] const Tower& text_tower() const;
    [[nodiscard]] const Tokenizer& tokenizer() const;

    /// The vision tower at the backend's precision. It is packed on first use, which a warm run never reaches.
    [[nodiscard]] const Layers& fast_vision() const;
    /// The text tower in fp32: the fastest layers that there are, unless gradients are being recorded.
    [[nodiscard]] const Layers& text_layers() const;
    /// Both towers in fp32, with gradients.
    [[nodiscard]] const Layers& differentiable() const;

    /// A differentiable pass of normalised views. Takes and gives CPU tensors.
    [[nodiscard]] ForwardPass forward(const Tensor& views, const Tuning& tuning, const std::vector<int>& layers) const;

private:
    std::string name_;
    Backend backend_;
    Architecture architecture_;
    Tensors weights_;
    std::optional<Tokenizer> tokenizer_;
    Hash hash_;
    Hash encoding_key_;
    mutable std::mutex mutex_;
    mutable std::unique_ptr<Layers> fast_vision_;
    mutable std::unique_ptr<Layers> fast_text_;
    mutable std::unique_ptr<Layers> differentiable_;
};

/// Of the tensors' shapes and values.
Hash hash_tensors(const std::vector<Tensor>& tensors);

}  // namespace bracket
