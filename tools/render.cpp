#include <opencv2/imgproc.hpp>

#include <format>
#include <iostream>

#include "sensors/base/error.hpp"
#include "sensors/camera/exposure_grid.hpp"
#include "sensors/camera/simulator.hpp"
#include "sensors/io/files.hpp"
#include "sensors/scene/rig.hpp"
#include "tools/command.hpp"

namespace bracket {
namespace {

/// Pictures of one shape in a grid, each above its caption.
class ContactSheet {
public:
    ContactSheet(cv::Size picture, int columns, int rows)
        : picture_(tile_width_px, std::clamp(tile_width_px * picture.height / picture.width, 8, 4 * tile_width_px)),
          sheet_((rows * (picture_.height + caption_px)) + gap_px, (columns * (picture_.width + gap_px)) + gap_px,
                 cv::Vec3b::all(96)) {}

    void place(const Image& image, int column, int row, const std::string& caption) {
        const cv::Point corner(gap_px + (column * (picture_.width + gap_px)),
                               gap_px + (row * (picture_.height + caption_px)));
        cv::resize(image, sheet_(cv::Rect(corner, picture_)), picture_, 0, 0, cv::INTER_AREA);
        cv::putText(sheet_, caption, corner + cv::Point(0, picture_.height + 15), cv::FONT_HERSHEY_SIMPLEX, 0.42,
                    cv::Scalar::all(255), 1, cv::LINE_AA);
    }

    [[nodiscard]] const Image& image() const { return sheet_; }

private:
    static constexpr int tile_width_px = 216;
    static constexpr int caption_px = 26;
    static constexpr int gap_px = 4;

    cv::Size picture_;
    Image sheet_;
};

Image contact_sheet(Simulator& simulator, const Image& photograph, Metering metering, const Random& noise) {
    const ExposureGrid grid;
    const auto columns = static_cast<int>(grid.isos.size() * grid.shutters_s.size());
    ContactSheet sheet(photograph.size(), columns, 1 + static_cast<int>(grid.f_numbers.size()));
    const auto metered = simulator.meter(metering);
    sheet.place(photograph, 0, 0, "the photograph");
    sheet.place(simulator.capture(metered, noise.at(metered)), 1, 0, "auto: " + to_string(metered));
    for (int index = 0; const auto& exposure : grid.all()) {
        sheet.place(simulator.capture(exposure, noise.at(exposure)), index % columns, 1 + (index / columns),
                    std::format("{}: {}", index + 1, to_string(exposure)));
        ++index;
    }
    return sheet.image();
}

int render(const Arguments& arguments) {
    const auto out = arguments.required("out");
    const bool manual = arguments.has("iso") || arguments.has("shutter") || arguments.has("aperture");
    if (manual == (arguments.has("auto") || arguments.has("grid"))) {
        throw InputError("give either --iso, --shutter and --aperture, or --auto, or --grid");
    }
    const auto profile = [&](const char* option, const char* folder, const char* fallback) {
        const auto name = arguments.get(option, fallback);
        return find_profile(folder, name, name);
    };
    const auto rig = Rig::load(profile("rig", "rigs", "es-screen"));
    const auto photograph = read_image(arguments.operands.front());
    if (std::error_code absent; std::filesystem::equivalent(out, arguments.operands.front(), absent)) {
        throw InputError(std::format("{} is the scene itself; write the capture to another file", out));
    }
    Simulator simulator(CameraProfile::load(profile("camera", "cameras", "canon-eos-rp")),
                        rig.stage(photograph, rig.light(arguments.get("light", rig.lights.front().name))), rig.binning);
    const auto metering =
        arguments.choice("metering", {"average", "spot"}) == "spot" ? Metering::spot : Metering::average;
    const Random noise(arguments.whole_numbers("seed", "0").front());

    if (arguments.has("grid")) {
        write_image(out, contact_sheet(simulator, photograph, metering, noise));
        return 0;
    }
    const auto exposure = manual ? Exposure{.iso = parse_iso(arguments.required("iso")),
                                            .shutter_s = parse_shutter_s(arguments.required("shutter")),
                                            .f_number = parse_f_number(arguments.required("aperture"))}
                                 : simulator.meter(metering);
    write_image(out, simulator.capture(exposure, noise.at(exposure)));
    std::cout << to_string(exposure) << '\n';
    return 0;
}

const bool registered =
    add_command({.name = "render",
                 .operands = "PHOTO",
                 .summary = "Simulates one capture of a photograph, or a contact sheet",
                 .options = {{"out,o", "FILE", "a .png, .jpg or .tiff file to write"},
                             {"iso", "ISO", "such as 400"},
                             {"shutter", "TIME", "such as 1/60, 0.25 or 16.7ms"},
                             {"aperture", "N", "such as 5.6 or f/5.6"},
                             {"auto", "", "let the camera choose the exposure"},
                             {"grid", "", "draw auto-exposure and the 27 exposures of ImageNet-ES"},
                             {"metering", "MODE", "average (the default) or spot"},
                             {"camera", "CAMERA", "a shipped profile or a .toml file; the default is canon-eos-rp"},
                             {"rig", "RIG", "a shipped rig or a .toml file; the default is es-screen"},
                             {"light", "LIGHT", "one of the rig's lights; the default is the first by name"},
                             {"seed", "N", "for the noise; the default is 0"}},
                 .examples = {"bracket render cat.jpg --iso 2000 --shutter 1/60 --aperture 9 -o capture.png",
                              "bracket render cat.jpg --grid --light l5 -o sheet.jpg"},
                 .run = render});

}  // namespace
}  // namespace bracket
