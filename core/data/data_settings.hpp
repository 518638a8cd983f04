#pragma once

#include "core/data/dataset.hpp"

namespace bracket {

class Setting;
struct Listing;

/// A scenario's [data], [camera], [rig] and [exposures].
class DataSettings {
public:
    /// Checks the keys, and reads no photograph. The scenario must outlive this.
    explicit DataSettings(Setting& scenario);

    /// A simulated camera's. Those of a recording are not known until it is opened.
    [[nodiscard]] const std::vector<Exposure>& exposures() const { return unlisted_.exposures; }
    [[nodiscard]] std::pair<Dataset, Labels> open() const;

private:
    enum class Kind : std::uint8_t { simulated, photos, imagenet_es, imagenet_es_diverse, brackets };

    void read_origin();
    void read_camera(Setting& scenario);
    [[nodiscard]] bool is_imagenet_es() const {
        return kind_ == Kind::imagenet_es || kind_ == Kind::imagenet_es_diverse;
    }
    [[nodiscard]] std::filesystem::path root() const;
    [[nodiscard]] Listing list() const;
    [[nodiscard]] Classes classes(const Listing& listing, const std::vector<std::string>& folders) const;
    void keep_wanted_lights(Listing& listing) const;
    /// Cuts a recording down to the exposures, shots and lights that are asked for, and says what that leaves out.
    void narrow(Listing& listing, std::vector<std::string>& shortfalls) const;

    Kind kind_ = Kind::simulated;
    Dataset unlisted_;
    Setting* data_;
    Setting* origin_ = nullptr;  // data.path, data.generate, or the table if there is neither.
    Setting* exposures_;
    std::vector<std::string> lights_;  // As typed; empty for all.
    std::string split_;
    bool accepts_partial_ = false;
    bool deals_lights_ = false;
    bool assumes_screen_ = false;
    int generated_ = 0;
    int limit_ = 0;
    int seed_ = 0;
};

}  // namespace bracket
