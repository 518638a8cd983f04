#include "sensors/pixel/calibration.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <set>

#include "sensors/base/error.hpp"

namespace bracket {
namespace fs = std::filesystem;
namespace {

constexpr double rounding_variance = 1.0 / 12;

struct Frame {
    fs::path file;
    Exposure exposure;
    cv::Mat1f green;  // Above black.
    double mean = 0;
    bool named_dark = false;
    bool clips_at_zero = false;
};

/// Two frames of the same light. What they share is fixed pattern, and what differs is temporal noise. All in DN.
struct Pair {
    Exposure exposure;
    double mean = 0;
    double variance = 0;
    double row_variance = 0;  // What whole rows share, such as flicker. It is not part of `variance`.
    double fixed_variance = 0;
    bool dark = false;
    bool clips_at_zero = false;
};

double variance_of(const cv::Mat& values) {
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(values, mean, deviation);
    return deviation[0] * deviation[0];
}

/// One green of each cell, in the middle of the frame, where the light is most even.
cv::Mat1f central_green(const Raw& raw) {
    constexpr int most_cells = 512;
    const cv::Size cells(std::min(raw.values.cols / 2, most_cells), std::min(raw.values.rows / 2, most_cells));
    const int top = 2 * (((raw.values.rows / 2) - cells.height) / 2);
    const int left = (2 * (((raw.values.cols / 2) - cells.width) / 2)) + (colour_at(raw.mosaic, 0, 0) == 1 ? 0 : 1);
    cv::Mat1f green(cells);
    for (int y = 0; y < cells.height; ++y) {
        for (int x = 0; x < cells.width; ++x)
            green(y, x) = static_cast<float>(raw.values(top + (2 * y), left + (2 * x)) - raw.black_dn);
    }
    return green;
}

Pair measure(const Frame& first, const Frame& second) {
    Pair pair{.exposure = first.exposure, .mean = (first.mean + second.mean) / 2, .clips_at_zero = first.clips_at_zero};
    const cv::Mat1f difference = first.green - second.green;
    pair.variance = variance_of(difference) / 2;
    cv::Mat1f row_means;
    cv::reduce(difference, row_means, 1, cv::REDUCE_AVG);
    pair.row_variance = std::max((variance_of(row_means) / 2) - (pair.variance / difference.cols), 0.0);
    pair.variance -= pair.row_variance;

    // Taking off the local mean removes uneven light, and 1/n of the pattern's variance with it.
    constexpr int side = 9;
    const auto detail = [](const cv::Mat1f& values) {
        cv::Mat1f local_mean;
        cv::blur(values, local_mean, {side, side});
        return cv::Mat1f(values - local_mean);
    };
    pair.fixed_variance = cv::mean(detail(first.green).mul(detail(second.green)))[0] / (1 - (1.0 / (side * side)));
    pair.dark = first.named_dark || pair.mean < 0.5 + (0.25 * std::sqrt(pair.variance));
    return pair;
}

std::vector<Pair> pair_up(std::vector<Frame> frames) {
    const auto setting = [](const Frame& frame) {
        return std::tuple(frame.exposure.iso, frame.exposure.shutter_s, frame.named_dark);
    };
    std::ranges::sort(frames, {}, [&](const Frame& frame) { return std::pair(setting(frame), frame.mean); });
    std::vector<Pair> pairs;
    for (std::size_t index = 1; index < frames.size(); ++index) {
        const auto& first = frames[index - 1];
        const auto& second = frames[index];
        const double tolerance = 1 + (0.01 * std::abs(second.mean)) + (0.05 * std::sqrt(variance_of(second.green)));
        if (setting(first) != setting(second) || second.mean - first.mean > tolerance) continue;
        if (cv::norm(first.green, second.green) == 0 && variance_of(first.green) > 0) {
            throw InputError(std::format("{} and {} are the same frame; a pair takes two shots", first.file.string(),
                                         second.file.string()));
        }
        pairs.push_back(measure(first, second));
        ++index;
    }
    return pairs;
}

/// The innermost name that says "flat" or "dark" decides, and one that says both says nothing.
bool is_named_dark(const fs::path& file) {
    bool dark = false;
    for (const auto& part : file) {
        const bool says_dark = boost::icontains(part.string(), "dark") || boost::icontains(part.string(), "bias");
        if (says_dark != boost::icontains(part.string(), "flat")) dark = says_dark;
    }
    return dark;
}

/// Also takes the sensor's size, levels and colours from the frames of the lowest ISO.
std::vector<Frame> read_frames(const fs::path& folder, Sensor& sensor) {
    std::error_code error;
    std::set<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder, error)) {
        if (is_raw_name(entry.path()) && !entry.path().filename().string().starts_with('.')) files.insert(entry.path());
    }
    if (files.empty()) throw InputError(std::format("{} is not a folder with RAW files", folder.string()));
    std::vector<Frame> frames;
    for (const auto& file : files) {
        const auto raw = read_raw(file);
        if (std::isnan(raw.exposure.iso * raw.exposure.shutter_s))
            throw InputError(file.string() + " does not record its ISO speed and shutter time");
        if (!frames.empty() &&
            (raw.values.size() != cv::Size(sensor.width_px, sensor.height_px) || raw.mosaic != sensor.mosaic)) {
            throw InputError(
                std::format("{} and {} are from different sensors", files.begin()->string(), file.string()));
        }
        if (frames.empty() || raw.exposure.iso < sensor.base_iso) {
            sensor = {.width_px = raw.values.cols,
                      .height_px = raw.values.rows,
                      .mosaic = raw.mosaic,
                      .xyz_to_camera = raw.xyz_to_camera,
                      .base_iso = raw.exposure.iso,
                      .black_dn = cvRound(raw.black_dn),
                      .white_dn = cvRound(raw.white_dn)};
        }

        const auto green = central_green(raw);
        frames.push_back({file, raw.exposure, green, cv::mean(green)[0], is_named_dark(file.lexically_relative(folder)),
                          cv::countNonZero(green <= -raw.black_dn) > static_cast<int>(green.total() / 100)});
    }
    return frames;
}

/// Shot noise makes the variance grow with the signal, and the slope is the gain.
void fit_flats(const std::vector<Pair>& flats, const Pair& dark, Calibration& result) {
    auto& sensor = result.sensor;
    // At saturation the noise collapses.
    const auto& brightest = *std::ranges::max_element(flats, {}, &Pair::mean);
    const auto& noisiest = *std::ranges::max_element(flats, {}, &Pair::variance);
    result.saw_saturation = brightest.variance < 0.25 * noisiest.variance;
    if (result.saw_saturation)
        sensor.white_dn =
            std::min(sensor.black_dn + cvRound(brightest.mean + (3 * std::sqrt(brightest.variance))), sensor.white_dn);
    const double range_dn = sensor.white_dn - sensor.black_dn;

    double gain_sum = 0;
    double gain_weight = 0;
    double gain_square_sum = 0;
    double pattern_sum = 0;
    double pattern_weight = 0;
    for (const auto& flat : flats) {
        const double signal = flat.mean - dark.mean;
        if (signal > 0.7 * range_dn || flat.variance <= dark.variance) continue;
        const double weight =
            std::pow(1 - (dark.variance / flat.variance), 2);  // Read noise makes dim flats less sure.
        const double gain = (flat.variance - dark.variance) / signal;
        gain_sum += weight * gain;
        gain_square_sum += weight * gain * gain;
        gain_weight += weight;
        ++result.flat_pairs;
        if (signal < 0.1 * range_dn) continue;
        pattern_sum += flat.fixed_variance - dark.fixed_variance;
        pattern_weight += signal * signal;
    }
    if (result.flat_pairs == 0)
        throw InputError(
            std::format("no pair of flats at ISO {:g} is between dark and 70% of saturation", sensor.base_iso));
    const double spread = std::sqrt(std::max((gain_square_sum * gain_weight / (gain_sum * gain_sum)) - 1, 0.0));
    if (spread > 0.1) {
        throw InputError(
            std::format("the flats disagree on the gain by {:.0f}%; use a steady light and a still, even surface, with "
                        "noise reduction off",
                        100 * spread));
    }
    sensor.full_well_e = range_dn * gain_weight / gain_sum;
    result.has_prnu = pattern_weight > 0;
    if (result.has_prnu) sensor.prnu = std::sqrt(std::max(pattern_sum / pattern_weight, 0.0));
}

/// The variance of a short dark is (gain x noise before it)² + (noise after it)², which two gains tell apart.
void fit_darks(const std::map<double, Pair>& shortest_by_iso, Calibration& result) {
    auto& sensor = result.sensor;
    const auto& low = shortest_by_iso.begin()->second;
    const auto& high = shortest_by_iso.rbegin()->second;
    const auto squared_gain = [&](const Pair& dark) { return std::pow(sensor.gain_dn_per_e(dark.exposure.iso), 2); };
    const auto read_variance = [&](const Pair& dark) {
        return dark.variance - rounding_variance -
               (squared_gain(dark) * sensor.dark_current_e_s * dark.exposure.shutter_s);
    };
    result.split_read_noise = high.exposure.iso >= 2 * low.exposure.iso;
    const double all_before = std::max(read_variance(low) / squared_gain(low), 0.0);
    const double before =
        result.split_read_noise
            ? std::clamp((read_variance(high) - read_variance(low)) / (squared_gain(high) - squared_gain(low)), 0.0,
                         all_before)
            : all_before;
    sensor.read_noise_e = std::sqrt(before);
    sensor.read_noise_dn = std::sqrt((all_before - before) * squared_gain(low));
    sensor.row_noise_dn = std::sqrt(low.row_variance);
    sensor.dsnu_e = std::sqrt(std::max(high.fixed_variance, 0.0) / squared_gain(high));
}

}  // namespace

Calibration calibrate(const fs::path& folder) {
    Calibration result;
    auto& sensor = result.sensor;
    std::map<double, Pair> shortest_darks;
    std::vector<Pair> darks;
    std::vector<Pair> flats;
    for (const auto& pair : pair_up(read_frames(folder, sensor))) {
        if (pair.dark && pair.clips_at_zero) {
            if (pair.exposure.iso == sensor.base_iso)
                throw InputError("the dark frames clip at 0, which hides their noise; raise the black level");
            ++result.clipped_dark_pairs;
            continue;
        }
        if (pair.dark) shortest_darks.emplace(pair.exposure.iso, pair);
        if (pair.dark) darks.push_back(pair);
        if (!pair.dark && pair.exposure.iso == sensor.base_iso) flats.push_back(pair);
    }
    if (flats.empty() || !shortest_darks.contains(sensor.base_iso)) {
        throw InputError(
            std::format("{} has no pair of {} frames at its lowest ISO, {:g}; take two shots of each exposure",
                        folder.string(), flats.empty() ? "flat" : "dark", sensor.base_iso));
    }
    result.dark_pairs = static_cast<int>(darks.size());
    fit_flats(flats, shortest_darks.at(sensor.base_iso), result);

    const auto extra_s = [&](const Pair& dark) {
        return dark.exposure.shutter_s - shortest_darks.at(dark.exposure.iso).exposure.shutter_s;
    };
    const auto& longest = *std::ranges::max_element(darks, {}, extra_s);
    result.has_dark_current = extra_s(longest) >= 0.5;
    if (result.has_dark_current) {
        const double extra_e =
            (longest.mean - shortest_darks.at(longest.exposure.iso).mean) / sensor.gain_dn_per_e(longest.exposure.iso);
        sensor.dark_current_e_s = std::max(extra_e / extra_s(longest), 0.0);
    }
    fit_darks(shortest_darks, result);
    return result;
}

}  // namespace bracket
