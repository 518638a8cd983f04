#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bracket {

class Encoder;

/// A speed, beside the best that this machine could do.
struct Speed {
    std::string part;
    double measured = 0;
    double limit = 0;
    std::string unit;  ///< a time if it is "s", and otherwise a rate
    std::string limit_is;
};

// Each runs on all threads, for a second or two.
Speed time_encoder(Encoder& encoder);
Speed time_view_cutting(const Encoder& encoder, const std::filesystem::path& photograph);
Speed time_text_tower(const Encoder& encoder, const std::vector<std::string>& class_names);
Speed time_simulator(const std::filesystem::path& photograph);
Speed time_jpeg_decoding(const std::filesystem::path& photograph);

}  // namespace bracket
