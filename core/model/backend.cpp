#include "core/model/backend.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <boost/algorithm/string/trim.hpp>
#include <dlfcn.h>
#include <hwy/targets.h>
#include <omp.h>
#include <oneapi/dnnl/dnnl.h>
#include <opencv2/core/utility.hpp>
#include <torch/cuda.h>
#include <torch/headeronly/version.h>

#include <array>
#include <filesystem>
#include <format>
#include <fstream>
#include <mutex>

#include "sensors/base/error.hpp"

namespace bracket {
namespace {

bool cpu_has(dnnl_cpu_isa_t instructions) noexcept {
    const auto wanted = static_cast<unsigned>(instructions);
    return (static_cast<unsigned>(dnnl_get_effective_cpu_isa()) & wanted) == wanted;
}

/// ONEDNN_MAX_CPU_ISA caps our own kernels too, from before any of them runs.
[[maybe_unused]] const bool highway_follows_onednn = []() noexcept {
    if (!cpu_has(dnnl_cpu_isa_avx512_core)) hwy::DisableTargets(HWY_AVX2 - 1);  // Wider targets have lower bits.
    // While Highway chooses, it briefly ignores the cap, which another thread could see. So it chooses now.
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
    return true;
}();

/// The value of the first "key: value" line of a file under /proc.
std::string proc_value(const std::filesystem::path& file, std::string_view key) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with(key)) return boost::trim_copy(line.substr(line.find(':') + 1));
    }
    return "unknown";
}

/// LibTorch only names a card through CUDA's headers, which a CPU build lacks, so this asks the driver.
std::string gpu_name(int index) {
    static void* const driver = ::dlopen("libcuda.so.1", RTLD_NOW);
    const auto call = [](const char* function, auto... arguments) {
        void* address = driver != nullptr ? ::dlsym(driver, function) : nullptr;
        return address != nullptr && reinterpret_cast<int (*)(decltype(arguments)...)>(address)(arguments...) == 0;
    };
    int card = 0;
    std::array<char, 256> name{};
    const bool is_named = call("cuInit", 0U) && call("cuDeviceGet", &card, index) &&
                          call("cuDeviceGetName", name.data(), static_cast<int>(name.size()), card);
    return is_named ? name.data() : "unknown";
}

c10::Device choose_device(const std::string& name) {
    if (name == "cpu") return c10::kCPU;
    const int cards = static_cast<unsigned char>(torch::cuda::device_count());
    if (name == "auto") return cards > 0 ? c10::Device(c10::kCUDA, 0) : c10::kCPU;
    for (int card = 0; card < cards; ++card) {
        if (name == "cuda" || name == std::format("cuda:{}", card))
            return {c10::kCUDA, static_cast<c10::DeviceIndex>(card)};
    }
    if (!name.starts_with("cuda")) throw InputError(unknown_name("device", name, {"auto", "cpu", "cuda"}));
    throw InputError(std::format("there is no device '{}': this build of LibTorch sees {} CUDA cards", name, cards));
}

}  // namespace

Backend Backend::choose(const std::string& device, const std::string& precision) {
    Backend backend{.device = choose_device(device)};
    // By default cuDNN rounds the inputs of an fp32 convolution to 10 bits.
    if (backend.device.is_cuda()) at::globalContext().setAllowTF32CuDNN(false);
    if (precision == "fp32") return backend;
    if (backend.device.is_cuda()) {
        backend.products = c10::kHalf;
    } else if (cpu_has(dnnl_cpu_isa_avx512_core_bf16)) {
        backend.products = c10::kBFloat16;
    }
    backend.int8 = precision == "int8" && backend.device.is_cpu();
    if (precision != "auto" && precision != backend.precision()) {
        throw InputError(
            std::format("{} cannot run in {}; use \"auto\" or \"fp32\"", backend.device_name(), precision));
    }
    return backend;
}

std::string Backend::precision() const {
    if (int8) return "int8";
    if (products == c10::kFloat) return "fp32";
    return products == c10::kHalf ? "fp16" : "bf16";
}

std::string Backend::device_name() const {
    return device.is_cuda() ? std::format("cuda ({})", gpu_name(static_cast<unsigned char>(device.index())))
                            : std::format("cpu ({})", proc_value("/proc/cpuinfo", "model name"));
}

std::string Backend::arithmetic() const {
    const auto* onednn = dnnl_version();
    return std::format("{} on {}{}, instruction set {:#x}, LibTorch {} with {}, oneDNN {}.{}.{}, OpenCV {}",
                       precision(), device_name(),
                       padded_batch > 0 ? std::format(" in batches of {}", padded_batch) : "",
                       static_cast<unsigned>(dnnl_get_effective_cpu_isa()), TORCH_VERSION, at::get_cpu_capability(),
                       onednn->major, onednn->minor, onednn->patch, cv::getVersionString());
}

bool cpu_has_vnni() { return cpu_has(dnnl_cpu_isa_avx512_core_vnni) || cpu_has(dnnl_cpu_isa_avx2_vnni); }

void compute_on_this_thread_only() {
    static std::once_flag once;
    std::call_once(once, [] {
        at::set_num_threads(1);
        cv::setNumThreads(0);
    });
    at::init_num_threads();
    omp_set_num_threads(1);
}

}  // namespace bracket
