#pragma once

#include <cstdint>

#include "sensors/base/random.hpp"

namespace bracket {

/// The mean count at which the Poisson sampler changes algorithm.
inline constexpr float poisson_switch_e = 16;

/// All that turns one row of light into RAW values.
struct RowReading {
    float e_per_unit = 0;
    float dark_e = 0;
    float full_well_e = 0;
    float dn_per_e = 0;
    float read_noise_dn = 0;
    float prnu = 0;
    float dsnu_dn = 0;
    float offset_dn = 0;
    float white_dn = 0;
    int first_column = 0;
    Random noise{0};
    Random pattern{0};
};

/// Uses the widest vectors that the processor has. A pixel's draws depend only on the keys and its column.
void read_row(const RowReading& row, const float* light, std::uint16_t* values, int count);

}  // namespace bracket
