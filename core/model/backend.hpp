#pragma once

#include <c10/core/Device.h>
#include <c10/core/ScalarType.h>

#include <string>

namespace bracket {

/// Where the model runs, and in what type its matrix products are taken.
struct Backend {
    c10::Device device = c10::kCPU;
    c10::ScalarType products = c10::kFloat;

    /// `device` is "auto", "cpu", "cuda" or "cuda:N", and `precision` is "auto", "fp32", "bf16" or "fp16".
    /// Throws InputError for one that this machine lacks.
    static Backend choose(const std::string& device, const std::string& precision);

    [[nodiscard]] std::string precision() const;
    /// For people: "cpu (AMD EPYC)".
    [[nodiscard]] std::string device_name() const;
    /// All that decides the last bits of a result: precision, instruction set or card, and library versions.
    [[nodiscard]] std::string arithmetic() const;
};

/// Bracket runs many single-threaded calls side by side, so a result never depends on the number of threads.
/// Call this in each thread that uses LibTorch, oneDNN or OpenCV.
void compute_on_this_thread_only();

}  // namespace bracket
