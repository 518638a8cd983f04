#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/api/tensor.hpp"
#include "sensors/base/range.hpp"

namespace bracket {

/// Given to a plugin's constructor. Each call declares a parameter, for the scenario and for `bracket plugins`, and
/// returns its value. Declare every parameter whatever the others' values, and leave other work to `prepare`.
class BRACKET_API Parameters {
public:
    Parameters() = default;
    Parameters(const Parameters&) = delete;
    Parameters& operator=(const Parameters&) = delete;
    virtual ~Parameters();

    virtual double number(const std::string& name, double fallback, Range range, const std::string& help) = 0;
    virtual int integer(const std::string& name, int fallback, Range range, const std::string& help) = 0;
    virtual std::vector<int> integers(const std::string& name, const std::vector<int>& fallback, Range range,
                                      const std::string& help) = 0;
    virtual bool flag(const std::string& name, bool fallback, const std::string& help) = 0;
    /// The first choice is the default.
    virtual std::string choice(const std::string& name, const std::vector<std::string>& choices,
                               const std::string& help) = 0;
    /// A file or folder, relative to the scenario. Its content becomes part of the run's identity.
    virtual std::optional<std::filesystem::path> file(const std::string& name, const std::string& help) = 0;
};

}  // namespace bracket
