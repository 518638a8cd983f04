#include <opencv2/imgproc.hpp>

#include <format>
#include <iostream>

#include "sensors/base/error.hpp"
#include "sensors/camera/exposure_grid.hpp"
#include "sensors/camera/studio.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/setting.hpp"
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

    void place(Image image, int column, int row, const std::string& caption) {
        const cv::Point corner(gap_px + (column * (picture_.width + gap_px)),
                               gap_px + (row * (picture_.height + caption_px)));
        // Exact halving has a fast path, which a general ratio does not.
        while (image.cols >= 2 * picture_.width && image.rows >= 2 * picture_.height) {
            const cv::Size half = image.size() / 2;
            cv::resize(image(cv::Rect({}, half * 2)), image, half, 0, 0, cv::INTER_AREA);
        }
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

Image contact_sheet(Simulator& simulator, const Exposure& metered, const Random& noise) {
    const ExposureGrid grid;
    const auto columns = static_cast<int>(grid.isos.size() * grid.shutters_s.size());
    const auto automatic = simulator.capture(metered, noise.at(metered));
    ContactSheet sheet(automatic.size(), columns, 1 + static_cast<int>(grid.f_numbers.size()));
    sheet.place(automatic, 0, 0, "auto: " + to_string(metered));
    for (int index = 0; const auto& exposure : grid.all()) {
        sheet.place(simulator.capture(exposure, noise.at(exposure)), index % columns, 1 + (index / columns),
                    std::format("{}: {}", index + 1, to_string(exposure)));
        ++index;
    }
    return sheet.image();
}

Studio read_studio(const Arguments& arguments) {
    const auto profile = [&](const char* option, const char* folder, const char* fallback) {
        const auto name = arguments.get(option, fallback);
        return find_profile(folder, name, name);
    };
    Setting changes;
    for (const auto& assignment : arguments.all("set")) changes.assign(assignment, "--set");
    Studio studio(profile("camera", "cameras", default_camera),
                  profile("rig", "rigs", default_rig(is_hdr_file(arguments.operands.front()))), changes);
    changes.refuse_unknown_keys();
    return studio;
}

int render(const Arguments& arguments) {
    const std::filesystem::path scene = arguments.operands.front();
    const auto out = arguments.required("out");
    const bool as_raw = extension_of(out) == ".dng";
    const bool manual = arguments.has("iso") || arguments.has("shutter") || arguments.has("aperture");
    if (manual == (arguments.has("auto") || arguments.has("grid")))
        throw InputError("give either --iso, --shutter and --aperture, or --auto, or --grid");
    if (as_raw ? arguments.has("grid") : !is_image_name(out))
        throw InputError(out + ": the name must end in .png, .jpg or .tiff, or for one capture in .dng");
    if (std::error_code absent; std::filesystem::equivalent(out, scene, absent))
        throw InputError(out + " is the scene itself; write the capture to another file");

    auto studio = read_studio(arguments);
    if (as_raw || arguments.has("native")) studio.rig.megapixels = std::numeric_limits<double>::infinity();
    auto simulator = studio.point_at(scene, arguments.get("light", studio.rig.lights.front().name));
    const Random noise(arguments.whole_numbers("seed", "0").front());
    const auto exposure = manual ? Exposure{.iso = parse_iso(arguments.required("iso")),
                                            .shutter_s = parse_shutter_s(arguments.required("shutter")),
                                            .f_number = parse_f_number(arguments.required("aperture"))}
                                 : simulator.meter(parse_metering(arguments.get("metering", "average")));
    if (arguments.has("grid")) {
        write_image(out, contact_sheet(simulator, exposure, noise));
        return 0;
    }
    if (as_raw) {
        const auto raw = simulator.expose(exposure, noise.at(exposure));
        write_dng(out, raw, simulator.isp().neutral(raw), studio.camera.name);
    } else {
        write_image(out, simulator.capture(exposure, noise.at(exposure)));
    }
    std::cout << to_string(exposure) << '\n';
    return 0;
}

const bool registered = add_command(
    {.name = "render",
     .operands = "SCENE",
     .summary = "Simulates one capture of a photograph or HDR scene, or a contact sheet",
     .options = {{"out,o", "FILE", "a .dng, .png, .jpg or .tiff file to write"},
                 {"iso", "ISO", "such as 400"},
                 {"shutter", "TIME", "such as 1/60, 0.25 or 16.7ms"},
                 {"aperture", "N", "such as 5.6 or f/5.6"},
                 {"auto", "", "let the camera choose the exposure"},
                 {"grid", "", "draw auto-exposure and the 27 exposures of ImageNet-ES"},
                 {"metering", "MODE", "average (the default), centre-weighted, spot or highlight"},
                 {"camera", "CAMERA", "a shipped profile or a .toml file; the default is canon-eos-rp"},
                 {"rig", "RIG",
                  "a shipped rig or a .toml file; the default is es-screen, or free for an HDR or RAW file"},
                 {"set", "KEY=VALUE", "changes a key of the camera or the rig, such as rig.subject.white_cd_m2=50",
                  true},
                 {"native", "", "render every sensor pixel that the subject covers, as .dng always does"},
                 {"light", "LIGHT", "one of the rig's lights; the default is the first by name"},
                 {"seed", "N", "for the noise; the default is 0"}},
     .examples = {"bracket render cat.jpg --iso 2000 --shutter 1/60 --aperture 9 -o capture.png",
                  "bracket render cat.jpg --grid --rig night-motion -o sheet.jpg",
                  "bracket render street.exr --auto --set camera.auto_exposure.compensation_stops=-1 -o capture.dng"},
     .run = render});

}  // namespace
}  // namespace bracket
