#pragma once

#include "core/plan/scenario.hpp"

namespace bracket {

/// A scenario file, and what the command line says about it.
struct Request {
    std::filesystem::path file;
    std::vector<std::string> assignments;  ///< "KEY=VALUE". One that names a swept key takes it out of the sweep.
    std::vector<std::string> only;         ///< the methods to run; empty for all
    /// If the file is a pinned copy, the original's folder. Its plugins have been pinned too, so `plugins` is ignored.
    std::filesystem::path copied_from;
};

/// The product of the lists in a file's [sweep], with every point checked. Points that differ only in their methods
/// and views form one scenario, so that they share frames as well as encodings.
struct Sweep {
    explicit Sweep(const Request& request);

    std::list<Scenario> scenarios;  ///< those with the same model follow each other
    std::string resolved;           ///< as TOML: the first point with every default filled in, and the sweep
};

}  // namespace bracket
