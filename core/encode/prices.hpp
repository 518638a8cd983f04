#pragma once

#include <map>

#include "core/encode/view_cutter.hpp"
#include "core/encode/work.hpp"

namespace bracket {

class Encoder;

/// How long a request takes an idle encoder, from cutting the views to having the answer. Each kind of request is timed
/// when its price is first asked, once for each model, device and number of threads, and cached.
class Prices {
public:
    /// The encoder must outlive this, and be idle whenever a price is asked.
    Prices(Encoder& encoder, const ViewStyle& style) : encoder_(&encoder), style_(style) {}

    double seconds(const Work& work);

private:
    enum class Cutting : std::uint8_t { of_one_frame, plain, crops };
    struct Request {
        int depth = 0;
        int count = 0;
        Cutting views = Cutting::of_one_frame;  ///< the first times the tower alone
        bool has_large_frames = false;
        auto operator<=>(const Request&) const = default;
    };
    double time(const Request& request);
    double measure(const Request& request);
    double tower_s(int views, int depth);
    double cutting_s(Cutting views, int count, double megapixels);
    [[nodiscard]] int views_at_once() const;
    [[nodiscard]] int small_side_px() const;

    Encoder* encoder_;
    ViewStyle style_;
    std::map<Request, double> times_s_;
};

}  // namespace bracket
