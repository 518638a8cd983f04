#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace bracket {

/// The three settings of a shot. A value that is not known is NaN.
struct Exposure {
    double iso = std::numeric_limits<double>::quiet_NaN();
    double shutter_s = std::numeric_limits<double>::quiet_NaN();
    double f_number = std::numeric_limits<double>::quiet_NaN();

    /// ISO·t/N², to which the RAW signal is proportional until it clips.
    [[nodiscard]] double brightness() const { return iso * shutter_s / (f_number * f_number); }

    /// A value that neither knows does not tell two exposures apart.
    bool operator==(const Exposure& other) const {
        const auto same = [](double one, double another) {
            return one == another || (std::isnan(one) && std::isnan(another));
        };
        return same(iso, other.iso) && same(shutter_s, other.shutter_s) && same(f_number, other.f_number);
    }
};

/// What auto-exposure looks at.
enum class Metering : std::uint8_t {
    average,  ///< the whole frame, surroundings included
    spot,     ///< the central 2.7% of the frame
    centre_weighted,
    highlight,  ///< holds the brightest 2% of the frame just below clipping
};

/// In the order of the enumeration.
std::vector<std::string> metering_names();
/// Throws InputError for an unknown name.
Metering parse_metering(const std::string& name);

/// These read values as photographers type them, and throw InputError unless the value is positive and finite.
double parse_iso(std::string_view text);        ///< 400, ISO400
double parse_shutter_s(std::string_view text);  ///< 1/60, 0.0167, 2s, 16.7ms, 2500us, 0"4
double parse_f_number(std::string_view text);   ///< 5.6, f/5.6, F5.6

/// "ISO 250, 1/60 s, f/5", without the values that are not known.
std::string to_string(const Exposure& exposure);

}  // namespace bracket
