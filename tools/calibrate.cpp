#include <bit>
#include <format>
#include <iostream>

#include "core/store/progress.hpp"
#include "sensors/camera/studio.hpp"
#include "sensors/io/files.hpp"
#include "sensors/io/setting.hpp"
#include "sensors/pixel/calibration.hpp"
#include "tools/command.hpp"

namespace bracket {
namespace {

/// As keys of a profile's [sensor].
std::vector<std::string> measured_values(const Calibration& found) {
    const auto& sensor = found.sensor;
    std::vector<std::string> values{
        std::format("width_px = {}", sensor.width_px),
        std::format("height_px = {}", sensor.height_px),
        std::format("mosaic = \"{}\"", mosaic_names().at(static_cast<std::size_t>(sensor.mosaic))),
        std::format("bits = {}", std::bit_width(static_cast<unsigned>(sensor.white_dn))),
        std::format("white_dn = {}", sensor.white_dn),
        std::format("black_dn = {}", sensor.black_dn),
        std::format("base_iso = {:g}", sensor.base_iso),
        std::format("full_well_e = {:.0f}", sensor.full_well_e),
        std::format("read_noise_e = {:.4g}", sensor.read_noise_e),
        std::format("read_noise_dn = {:.4g}", sensor.read_noise_dn),
        std::format("row_noise_dn = {:.3g}", sensor.row_noise_dn),
        std::format("dsnu_e = {:.3g}", sensor.dsnu_e)};
    if (found.has_prnu) values.push_back(std::format("prnu = {:.4g}", sensor.prnu));
    if (found.has_dark_current) values.push_back(std::format("dark_current_e_s = {:.3g}", sensor.dark_current_e_s));
    if (sensor.xyz_to_camera != cv::Matx33d::zeros()) {
        std::vector<std::string> entries;
        for (const double entry : sensor.xyz_to_camera.val) entries.push_back(std::format("{:.4f}", entry));
        values.push_back("xyz_to_camera = [" + join(entries) + "]");
    }
    return values;
}

int run_calibration(const Arguments& arguments) {
    const std::filesystem::path out = arguments.required("out");
    const auto base_name = arguments.get("base", default_camera);
    auto profile = Setting::load(find_profile("cameras", base_name, base_name));
    const auto base = CameraProfile::read(profile);
    const auto found = calibrate(arguments.operands.front());
    const auto& sensor = found.sensor;

    const auto values = measured_values(found);
    for (const auto& value : values) profile.assign("sensor." + value, "the measured");
    profile.get("name", "").set(out.stem().string());
    profile.table("sensor").erase("dual_gain");
    profile.table("sensor").erase("highest_analog_iso");
    profile.assign(std::format("limits.iso = [{:g}, {:g}]", sensor.base_iso, std::max(sensor.base_iso, base.iso.high)),
                   "the measured");
    profile.assign(
        std::format("auto_exposure.highest_iso = {:g}", std::max(sensor.base_iso, base.auto_exposure.highest_iso)),
        "the measured");
    CameraProfile::read(profile);

    std::vector<std::string> keys;
    for (const auto& value : values) keys.push_back(value.substr(0, value.find(' ')));
    write_file(out, std::format("# From photon transfer, on {} pairs of flat frames and {} of dark ones:\n# {}.\n"
                                "# The other values are from another camera's profile, less any dual or digital gain. "
                                "Edit those to suit yours.\n\n{}\n",
                                found.flat_pairs, found.dark_pairs, join(keys), profile.to_toml()));
    std::cout << std::format("gain_dn_per_e = {:.4g}\n{}\n", sensor.gain_dn_per_e(sensor.base_iso), join(values, "\n"));
    if (!found.saw_saturation) tell("note: no flat is saturated, so the well is taken to fill at the white level");
    if (!found.split_read_noise) tell("note: with darks at one ISO only, all read noise counts as before the gain");
    if (found.clipped_dark_pairs > 0)
        tell(std::format("note: left out {} pairs of darks that clip at 0", found.clipped_dark_pairs));
    if (!found.has_dark_current) tell("note: dark current takes short and long darks at one ISO, and was not measured");
    if (!found.has_prnu) tell("note: no flat is above 10% of saturation, so PRNU was not measured");
    tell(std::format("Wrote {}. What these frames cannot show, such as the pixel pitch and the lens, is from the {}.",
                     out.string(), base.name));
    return 0;
}

const bool registered = add_command(
    {.name = "calibrate",
     .operands = "FOLDER",
     .summary = "Fits a camera profile to pairs of RAW flat and dark frames",
     .options = {{"out,o", "PROFILE", "the .toml file to write"},
                 {"base", "CAMERA", "the profile that gives all other values; the default is canon-eos-rp"}},
     .examples = {"bracket calibrate frames --base sony-imx264 -o line-3.toml"},
     .run = run_calibration});

}  // namespace
}  // namespace bracket
