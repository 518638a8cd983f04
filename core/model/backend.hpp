#pragma once

#include <c10/core/Device.h>
#include <c10/core/ScalarType.h>

#include <string>

namespace bracket {

/// Where the model runs, and in what type its matrix products are taken.
struct Backend {
    c10::Device device = c10::kCPU;
    c10::ScalarType products = c10::kFloat;
    bool int8 = false;     ///< the linear layers of the vision tower's blocks take 8-bit integers instead
    int padded_batch = 0;  ///< if not 0, views are cut on the device and every batch has this many

    /// `device` is "auto", "cpu", "cuda" or "cuda:N", and `precision` is "auto", "fp32", "bf16", "fp16" or "int8".
    /// Throws InputError for one that this machine lacks.
    static Backend choose(const std::string& device, const std::string& precision);

    [[nodiscard]] std::string precision() const;
    /// For people: "cpu (AMD EPYC)".
    [[nodiscard]] std::string device_name() const;
    /// All that decides the last bits of a result: precision, instruction set or card and batch, and library versions.
    [[nodiscard]] std::string arithmetic() const;
};

/// Whether the CPU sums products of bytes in 32 bits. Without VNNI, pairs of them saturate at 16.
bool cpu_has_vnni();

/// Bracket runs many single-threaded calls side by side, so a result never depends on the number of threads.
/// Call this in each thread that uses LibTorch, oneDNN or OpenCV.
void compute_on_this_thread_only();

}  // namespace bracket
