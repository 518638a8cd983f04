#include "sensors/camera/exposure_grid.hpp"

#include <algorithm>
#include <format>

#include "sensors/io/setting.hpp"

namespace bracket {

ExposureGrid ExposureGrid::read(Setting& table, const CameraProfile& camera) {
    const auto read_axis = [&](const char* key, std::vector<double>& values, double (*parse)(std::string_view),
                               const Range& limits) {
        const auto items = table.get_list(key, {values.begin(), values.end()}).list();
        values.clear();
        for (const auto* item : items) {
            const double value = item->blame([&] { return parse(item->spelling()); });
            if (!limits.contains(value))
                item->fail(
                    std::format("the {} takes values {}, not {}", camera.name, to_string(limits), item->spelling()));
            if (std::ranges::count(values, value) > 0) item->fail(std::format("{} is listed twice", item->spelling()));
            values.push_back(value);
        }
    };
    ExposureGrid grid;
    read_axis("iso", grid.isos, parse_iso, camera.iso);
    read_axis("shutter", grid.shutters_s, parse_shutter_s, camera.shutter_s);
    read_axis("aperture", grid.f_numbers, parse_f_number, camera.f_number);
    if (grid.isos.size() * grid.shutters_s.size() * grid.f_numbers.size() > exposure_limit) {
        table.fail(std::format("the grid may have at most {} exposures", exposure_limit));
    }
    return grid;
}

std::vector<Exposure> ExposureGrid::all() const {
    std::vector<Exposure> exposures;
    for (const double f_number : f_numbers) {
        for (const double shutter_s : shutters_s) {
            for (const double iso : isos)
                exposures.push_back({.iso = iso, .shutter_s = shutter_s, .f_number = f_number});
        }
    }
    return exposures;
}

}  // namespace bracket
