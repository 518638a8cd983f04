#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/api/model.hpp"
#include "core/api/views.hpp"

namespace bracket {

/// One scene under one light, as one method sees it. It has no label. Every shot and every view is charged to the
/// method, cached or not. Use it only from the thread that called the plugin.
class BRACKET_API Episode {
public:
    Episode() = default;
    Episode(const Episode&) = delete;
    Episode& operator=(const Episode&) = delete;
    virtual ~Episode();

    /// The exposures that the camera has and the method's budget allows in this episode, in the scenario's order.
    [[nodiscard]] virtual const std::vector<Exposure>& candidates() const = 0;
    /// A simulated camera takes any exposure within its limits. Shooting one again gives fresh noise.
    virtual Frame shoot(const Exposure& exposure) = 0;
    Frames shoot(const std::vector<Exposure>& exposures);
    virtual Frame shoot_auto(Metering metering, double compensation_stops) = 0;
    Frame shoot_auto(Metering metering = Metering::average) { return shoot_auto(metering, 0); }

    /// The frame's RGB bytes, [height, width, 3].
    virtual Tensor pixels(const Frame& frame) = 0;
    /// A frame made of such bytes, which costs no shot.
    virtual Frame compose(const Tensor& pixels) = 0;

    /// How many views of a frame the scenario gives this method.
    [[nodiscard]] virtual int view_count() const = 0;
    [[nodiscard]] Views views(const Frames& frames) const { return views_of(frames, view_count()); }

    /// Cached, and without gradients. Given frames, it encodes their plain views.
    Encoding encode(const Views& views);
    Encoding encode(const Frames& frames) { return encode(views_of(frames, 1)); }
    virtual Tensor features(const Views& views, const Prompts& visual_prompts) = 0;
    [[nodiscard]] virtual const Head& head() const = 0;

    /// The moments of each group of views. The tower stops at the last layer asked for. Pooled moments are cached.
    virtual std::vector<Moments> moments(const std::vector<Views>& groups, const Taps& taps) = 0;
    /// |mean - source's|² + |variance - source's|², as [groups, layers]. Cached for either pooling.
    virtual Tensor distances(const std::vector<Views>& groups, const Source& source);

    /// The vision tower with gradients, in fp32 and uncached.
    virtual ForwardPass forward(const Views& views, const Tuning& tuning, const std::vector<int>& layers) = 0;
    /// The text tower with gradients: the unit feature of each class under these prompts, for `Head::logits`.
    virtual Tensor class_features(const Prompts& text_prompts) = 0;

    /// Tensors that last along the stream, which is one light and repeat. They start empty, and are saved with the
    /// results. This waits for the previous episode to end, so encode first. The policy and predictor share them.
    virtual Tensors& state() = 0;

    /// `count` doubles, uniform on (0, 1). The same purpose gives the same values within an episode.
    virtual Tensor uniform(std::string_view purpose, int count) = 0;

    /// Stores a value for this episode in the results, under log/NAME.
    virtual void log(const std::string& name, double value) = 0;
    /// Shows an intermediate value to a unit test. A run ignores it.
    virtual void trace(const std::string& name, const Tensor& value);
};

}  // namespace bracket
