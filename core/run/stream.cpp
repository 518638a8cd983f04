#include "core/run/stream.hpp"

#include <algorithm>
#include <utility>

#include "core/plan/plan.hpp"

namespace bracket {

bool Stream::is_part_of(const Run& run) const { return repeat < run.repeats; }

Journal Stream::journal(const Run& run, const std::filesystem::path& out) const {
    return Journal(out / "pieces" / run.key.hex() / name.hex());
}

std::vector<Stream> streams_of(const Plan& plan, const Shard& shard, bool whole) {
    const auto& scenes = plan.dataset.scenes;
    std::vector<Stream> streams;
    for (int repeat = 0; repeat < std::ranges::max(plan.runs, {}, &Run::repeats).repeats; ++repeat) {
        for (const auto& light : plan.dataset.lights) {
            const auto random = Random(plan.seed).at("order").at(light).at(repeat);
            std::vector<std::pair<std::uint64_t, std::size_t>> shuffled;
            for (std::size_t scene = 0; scene < scenes.size(); ++scene) {
                if (plan.dataset.has(scenes[scene], light))
                    shuffled.emplace_back(random.at(scenes[scene].id).key(), scene);
            }
            std::ranges::sort(shuffled);
            Stream stream{.light = light, .repeat = repeat, .is_whole = whole || shard.count == 1};
            stream.name = hash_of(plan.data_by_light.at(light), repeat, shard.index, shard.count, stream.is_whole);
            // Each stream deals from another shard, so that short ones do not all land on the first.
            for (auto turn = random.key() % shard.count; const auto& [key, scene] : shuffled) {
                if (std::cmp_equal(turn++ % shard.count, shard.index) || whole) stream.scenes.push_back(scene);
            }
            streams.push_back(std::move(stream));
        }
    }
    return streams;
}

}  // namespace bracket
