#include "core/data/recorded_data.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "core/data/photos.hpp"
#include "core/store/code_version.hpp"
#include "core/store/progress.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/raw.hpp"

namespace bracket {
namespace {

Hash key_of(const Capture& capture) {
    return hash_of(code_version::frames, capture.content, capture.coding.bits, capture.coding.is_linear);
}

class RecordedCamera final : public Camera {
public:
    RecordedCamera(const FileTree& files, const std::vector<Capture>& captures, std::string scene, std::string light)
        : files_(&files), captures_(&captures), scene_(std::move(scene)), light_(std::move(light)) {}

    [[nodiscard]] Hash key() const override {
        Hash key;
        for (const auto& capture : *captures_) {
            const auto& [iso, shutter_s, f_number] = capture.exposure;
            key = hash_of(key, key_of(capture), capture.is_auto, iso, shutter_s, f_number);
        }
        return key;
    }
    [[nodiscard]] Hash key(const Shot& shot) const override { return key_of(find(shot)); }

    [[nodiscard]] bool offers(const Exposure& exposure) const override {
        return !takes({.exposure = exposure}).empty();
    }
    void check(const Exposure& exposure) const override { std::ignore = find({.exposure = exposure}); }
    void check_auto(Metering metering, double compensation_stops) const override {
        if (metering != Metering::average || compensation_stops != 0) {
            throw InputError("only a simulated camera has metering modes and exposure compensation");
        }
        std::ignore = find({.is_auto = true});
    }

    Exposure meter(Metering /*metering*/, double /*compensation_stops*/, int take) override {
        return find({.is_auto = true, .take = take}).exposure;
    }

    Image capture(const Shot& shot) override {
        const auto& found = find(shot);
        const auto path = files_->root() / found.file;
        const auto bytes = files_->read(found.file);
        refuse_changed(path, found.content, hash_bytes(bytes));
        return is_raw_name(path) ? read_raw_picture(path) : decode_image(bytes, path, found.coding);
    }

private:
    [[nodiscard]] std::vector<const Capture*> takes(const Shot& shot) const {
        std::vector<const Capture*> all;
        for (const auto& capture : *captures_) {
            if (capture.is_auto == shot.is_auto && (shot.is_auto || capture.exposure == shot.exposure))
                all.push_back(&capture);
        }
        return all;
    }

    [[nodiscard]] const Capture& find(const Shot& shot) const {
        const auto all = takes(shot);
        if (!all.empty()) return *all[shot.take % all.size()];
        throw InputError(std::format("the scene {} has no {} under the light {}", scene_,
                                     shot.is_auto ? "auto shot" : "capture at " + to_string(shot.exposure), light_));
    }

    const FileTree* files_;
    const std::vector<Capture>* captures_;
    std::string scene_;
    std::string light_;
};

auto captures_of(Takes& takes) { return takes | std::views::values | std::views::join; }

}  // namespace

void RecordedData::examine(const std::vector<std::vector<std::string>>& whole_dataset, const DeclaredCoding& declared) {
    std::vector<std::string> names;
    for (auto& [id, takes] : scenes) {
        for (const auto& capture : captures_of(takes)) names.push_back(capture.file);
    }
    const auto contents = files.hashes(names);
    const auto codings =
        whole_dataset.empty() ? std::map<std::string, Coding>{} : find_codings(files, whole_dataset, names, declared);
    for (auto next = contents.begin(); auto& [id, takes] : scenes) {
        for (auto& capture : captures_of(takes)) {
            capture.content = *next++;
            if (codings.contains(capture.file)) capture.coding = codings.at(capture.file);
        }
    }
}

std::pair<int, int> RecordedData::auto_shot_counts() const {
    std::pair counts(std::numeric_limits<int>::max(), 0);
    for (const auto& [id, takes] : scenes) {
        for (const auto& [light, captures] : takes) {
            const auto count = static_cast<int>(std::ranges::count(captures, true, &Capture::is_auto));
            counts = {std::min(counts.first, count), std::max(counts.second, count)};
        }
    }
    return counts;
}

void RecordedData::tell_of_spare_takes() const {
    if (const auto [fewest, most] = auto_shot_counts(); most > std::max(fewest, 1)) {
        tell(std::format(
            "note: episodes have {} to {} auto shots, so only the first {} of each is scored, unless `repeats` is set",
            fewest, most, std::max(fewest, 1)));
    }
    for (const auto& [id, takes] : scenes) {
        for (const auto& [light, captures] : takes) {
            for (auto capture = captures.begin(); capture != captures.end(); ++capture) {
                const auto twin = std::find_if(capture + 1, captures.end(), [&](const Capture& other) {
                    return !other.is_auto && other.exposure == capture->exposure;
                });
                if (capture->is_auto || twin == captures.end()) continue;
                tell(
                    std::format("warning: {} and {} have the same scene, light and exposure. Only the first of such "
                                "captures is used, and each further repeat takes the next",
                                capture->file, twin->file));
                return;
            }
        }
    }
}

std::unique_ptr<Camera> RecordedData::camera(const std::string& scene, const std::string& light) const {
    return std::make_unique<RecordedCamera>(files, scenes.at(scene).at(light), scene, light);
}

}  // namespace bracket
