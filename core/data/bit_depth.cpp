#include "core/data/bit_depth.hpp"

#include <opencv2/core.hpp>

#include <algorithm>
#include <bit>
#include <format>
#include <ranges>

#include "core/store/parallel.hpp"
#include "core/store/progress.hpp"
#include "core/store/shelf.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/raw.hpp"

namespace bracket {
namespace {

/// The largest value in each of these that has 16 bits.
std::map<std::string, unsigned> peaks_of(const FileTree& tree, std::vector<std::string> files) {
    std::erase_if(files,
                  [](const std::string& file) { return is_raw_name(file) || extension_of(file).starts_with(".j"); });
    if (files.empty()) return {};
    const auto contents = tree.hashes(files);
    Shelf shelf("hashes", hash_of("peaks", std::filesystem::absolute(tree.root()).string()));
    std::vector<std::string> found(files.size());
    parallel_for(files.size(), thread_count(), [&](std::size_t index) {
        if (shelf.find(contents[index]) != nullptr) return;
        const auto rgb = decode_rgb(tree.read(files[index]), tree.root() / files[index]);
        found[index] = std::to_string(rgb.depth() == CV_16U ? cvRound(cv::norm(rgb, cv::NORM_INF)) : -1);
    });
    std::map<std::string, unsigned> peaks;
    for (std::size_t index = 0; index < files.size(); ++index) {
        const int peak = std::stoi(shelf.find_or_make(contents[index], [&] { return found[index]; }));
        if (peak >= 0) peaks[files[index]] = peak;
    }
    shelf.save();
    return peaks;
}

int bits_to_hold(unsigned value) { return std::max<int>(10, (std::bit_width(value) + 1) / 2 * 2); }

}  // namespace

std::map<std::string, Coding> find_codings(const FileTree& tree, const std::vector<std::vector<std::string>>& scenes,
                                           const std::vector<std::string>& wanted, const DeclaredCoding& declared) {
    if (peaks_of(tree, wanted).empty()) return {};
    const auto all = scenes | std::views::join;
    const auto peaks = peaks_of(tree, {all.begin(), all.end()});
    const auto& [brightest, highest] =
        *std::ranges::max_element(peaks, {}, [](const auto& entry) { return entry.second; });
    const auto evidence = std::format("{} has the value {}", (tree.root() / brightest).string(), highest);
    if (declared.bits && highest >> *declared.bits != 0)
        throw InputError(std::format("{}, which needs more than data.bits = {}", evidence, *declared.bits));

    const int usual = bits_to_hold(highest);
    std::map<std::string, Coding> codings;
    int black_less_others = 0;
    for (auto files : scenes) {
        std::erase_if(files, [&](const std::string& file) { return !peaks.contains(file); });
        if (files.empty()) continue;
        const auto peak =
            std::ranges::max(files | std::views::transform([&](const std::string& file) { return peaks.at(file); }));
        const int bits = declared.bits.value_or(peak == (1U << bits_to_hold(peak)) - 1 ? bits_to_hold(peak) : usual);
        black_less_others += bits_to_hold(peak) + 4 <= bits ? 1 : -1;
        for (const auto& file : files) codings[file] = {.bits = bits, .is_linear = declared.is_linear};
    }
    if (!declared.bits && black_less_others > 0) {
        throw InputError(
            std::format("{0}, but most scenes use far fewer than {1} bits. Give the files one depth, or set data.bits "
                        "= {1} if they are just dark",
                        evidence, usual));
    }
    if (!declared.bits && usual < 16)
        tell(std::format("note: the 16-bit files in {} use {} bits", tree.root().string(), usual));
    return codings;
}

}  // namespace bracket
