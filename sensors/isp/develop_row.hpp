#pragma once

#include <array>
#include <cstdint>

namespace bracket {

/// The tone curve's table is indexed by the square root of linear light, which gives the shadows their share of it.
inline constexpr int tone_steps = 4095;
/// Rows must have one value before them, and this many readable values after them.
inline constexpr int row_padding = 64;

/// All that turns one row of RAW values into RGB bytes.
struct RowDevelopment {
    bool mono = false;
    bool has_red = false;  ///< whether the row's other colour is red, or else blue
    bool green_first = false;
    float black_dn = 0;
    std::array<float, 3> balance_per_dn{};
    std::array<float, 9> balanced_to_srgb{};
    const std::int32_t* tone_table = nullptr;
};

/// Bilinear demosaic, black level, white balance, colour matrix and tone curve. `rgb` needs the same padding.
void develop_row(const RowDevelopment& row, const std::uint16_t* above, const std::uint16_t* middle,
                 const std::uint16_t* below, std::uint8_t* rgb, int count);

}  // namespace bracket
