#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "core/api/model.hpp"
#include "core/api/views.hpp"

namespace bracket {

/// What a plugin may look at and load before the run. To refuse the run, throw InputError.
class BRACKET_API Setup {
public:
    Setup() = default;
    Setup(const Setup&) = delete;
    Setup& operator=(const Setup&) = delete;
    virtual ~Setup();

    /// Whether the plugin is the method's policy. One that is also a predictor may be used only as that.
    [[nodiscard]] virtual bool captures() const = 0;
    [[nodiscard]] virtual ModelShape model() const = 0;
    /// Every exposure of the scenario, ISO fastest, then shutter, then aperture. Refuses data that has no camera,
    /// so a policy that needs candidates calls it for that alone.
    virtual const std::vector<Exposure>& exposures() = 0;

    /// The statistics of the scenario's `model.source`, computed on first use.
    virtual Source source(const Taps& taps) = 0;
    /// The same for a prompted tower, from a folder of photographs or a file that `bracket stats` wrote.
    virtual Source source(const Taps& taps, const Prompts& visual_prompts, const std::filesystem::path& from) = 0;

    /// Reads a safetensors or torch.save file, and executes nothing in it. Nested names are joined with dots, and a
    /// lone tensor has the empty name.
    virtual Tensors read_tensors(const std::filesystem::path& file) = 0;

    /// Copies of the vision tower's weights whose names contain this text, such as "norm", for `Tuning::weights`.
    [[nodiscard]] virtual Tensors weights(std::string_view name_part) const = 0;

    /// The embeddings [tokens, text width] of the template's words before the class name. Refuses a model with no
    /// text tower, and an ensemble of templates.
    [[nodiscard]] virtual Tensor context() const = 0;

    /// These refuse recorded data in which any episode lacks such a shot, so that a run does not fail half way.
    virtual void require(const Exposure& exposure) const;
    virtual void require_auto(Metering metering, double compensation_stops) const;
};

}  // namespace bracket
