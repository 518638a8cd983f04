#pragma once

#include <map>

#include "core/data/camera.hpp"

namespace bracket {

/// All of an episode's randomness comes from here.
inline Random episode_random(int seed, const std::string& scene, const std::string& light, int repeat) {
    return Random(seed).at(scene).at(light).at(repeat);
}

/// Counts one method's shots in an episode. Its first shot of a kind is every other method's too, and its second has
/// fresh noise, or is a recording's next take.
class Roll {
public:
    Roll(const Random& episode, int repeat) : episode_(episode), repeat_(repeat) {}

    struct Entry {
        Shot shot;
        Random views;
    };
    Entry next(const Exposure& exposure) { return next({.exposure = exposure}, episode_.at("manual").at(exposure)); }
    /// The exposure is left for the meter.
    Entry next(Metering metering) {
        return next({.is_auto = true}, episode_.at("auto").at(static_cast<int>(metering)));
    }

private:
    Entry next(Shot shot, const Random& kind) {
        const int number = counts_[kind.key()]++;
        shot.noise = kind.at(number).at("noise");
        shot.take = repeat_ + number;
        return {.shot = shot, .views = kind.at(number).at("views")};
    }

    Random episode_;
    int repeat_;
    std::map<std::uint64_t, int> counts_;
};

}  // namespace bracket
