#include "core/data/recording.hpp"

#include <opencv2/core.hpp>

#include <algorithm>
#include <bit>
#include <format>
#include <ranges>

#include "core/store/code_version.hpp"
#include "core/store/parallel.hpp"
#include "core/store/progress.hpp"
#include "core/store/shelf.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"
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
        return is_raw_name(path) ? read_raw_picture(path) : decode_image(files_->read(found.file), path, found.coding);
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

bool may_have_sixteen_bits(const Capture& capture) {
    const auto extension = extension_of(capture.file);
    return !is_raw_name(capture.file) && !extension.starts_with(".j") && extension != ".webp" && extension != ".bmp";
}

/// The largest value in each 16-bit file, by content.
std::map<Hash, unsigned> peaks_of(const FileTree& files, const std::vector<const Capture*>& captures) {
    Shelf shelf("hashes", hash_of("peaks", std::filesystem::absolute(files.root()).string()));
    auto unknown = captures;
    std::erase_if(unknown, [&](const Capture* capture) { return shelf.find(capture->content) != nullptr; });
    std::vector<double> found(unknown.size());
    parallel_for(unknown.size(), thread_count(), [&](std::size_t index) {
        const auto rgb = decode_rgb(files.read(unknown[index]->file), files.root() / unknown[index]->file);
        if (rgb.depth() == CV_16U) found[index] = cv::norm(rgb, cv::NORM_INF);
    });
    for (std::size_t index = 0; index < unknown.size(); ++index)
        shelf.put(unknown[index]->content, std::format("{}", found[index]));
    shelf.save();
    std::map<Hash, unsigned> peaks;
    for (const auto* capture : captures) {
        if (const auto peak = std::stoul(*shelf.find(capture->content)); peak > 0) peaks[capture->content] = peak;
    }
    return peaks;
}

int bits_to_hold(unsigned value) { return std::max(10, static_cast<int>(std::bit_width(value) + 1) / 2 * 2); }

}  // namespace

void Recording::hash() {
    std::vector<std::string> names;
    for (auto& [id, takes] : scenes) {
        for (const auto& capture : captures_of(takes)) names.push_back(capture.file);
    }
    const auto contents = files.hashes(names);
    for (auto next = contents.begin(); auto& [id, takes] : scenes) {
        for (auto& capture : captures_of(takes)) capture.content = *next++;
    }
}

void Recording::settle_coding(std::optional<int> bits, bool is_linear) {
    std::vector<const Capture*> candidates;
    for (auto& [id, takes] : scenes) {
        for (const auto& capture : captures_of(takes)) {
            if (may_have_sixteen_bits(capture)) candidates.push_back(&capture);
        }
    }
    const auto peaks = peaks_of(files, candidates);
    if (peaks.empty()) return;
    const int usual = bits_to_hold(std::ranges::max(peaks | std::views::values));
    if (!bits && usual < 16)
        tell(std::format("note: the 16-bit files use {} bits; set data.bits if that is wrong", usual));
    for (auto& [id, takes] : scenes) {
        unsigned peak = 0;
        for (const auto& capture : captures_of(takes)) {
            if (!peaks.contains(capture.content)) continue;
            peak = std::max(peak, peaks.at(capture.content));
            if (bits && peak >> *bits != 0) {
                throw InputError(std::format("{} has the value {}, which needs more than data.bits = {}",
                                             (files.root() / capture.file).string(), peak, *bits));
            }
        }
        const bool clips = peak == (1U << bits_to_hold(peak)) - 1;
        for (auto& capture : captures_of(takes)) {
            if (peaks.contains(capture.content))
                capture.coding = {.bits = bits.value_or(clips ? bits_to_hold(peak) : usual), .is_linear = is_linear};
        }
    }
}

std::unique_ptr<Camera> Recording::camera(const std::string& scene, const std::string& light) const {
    return std::make_unique<RecordedCamera>(files, scenes.at(scene).at(light), scene, light);
}

}  // namespace bracket
