#include "core/run/stream.hpp"

#include <algorithm>
#include <numeric>

#include "core/plan/plan.hpp"

namespace bracket {

bool Stream::is_part_of(const Run& run) const { return repeat < run.method->repeats; }

Journal Stream::journal(const Run& run, const std::filesystem::path& out) const {
    return Journal(out / "pieces" / run.identity.hex() / hash_of(light, repeat).hex());
}

std::vector<Stream> streams_of(const Plan& plan) {
    int repeats = 0;
    for (const auto& run : plan.runs) repeats = std::max(repeats, run.method->repeats);
    std::vector<Stream> streams;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        for (const auto& light : plan.dataset.lights) {
            const auto random = Random(plan.seed).at("order").at(light).at(repeat);
            std::vector<std::size_t> scenes(plan.dataset.scenes.size());
            std::iota(scenes.begin(), scenes.end(), 0);
            std::ranges::sort(scenes, {},
                              [&](std::size_t scene) { return random.at(plan.dataset.scenes[scene].id).key(); });
            streams.push_back({.light = light, .repeat = repeat, .scenes = std::move(scenes)});
        }
    }
    return streams;
}

}  // namespace bracket
