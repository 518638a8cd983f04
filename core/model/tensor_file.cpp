#include "core/model/tensor_file.hpp"

#include <ATen/ops/empty.h>
#include <zip.h>

#include <format>
#include <memory>

#include "core/model/pickle.hpp"
#include "core/store/mapped_file.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

constexpr std::size_t pickle_limit_bytes = 16'000'000;

/// The zip archive that torch.save writes. libzip checks each record's CRC, which LibTorch's own reader does not.
class Archive {
public:
    explicit Archive(const std::filesystem::path& file)
        : zip_(zip_open(file.c_str(), ZIP_RDONLY, nullptr), zip_discard),
          unread_bytes_(std::filesystem::file_size(file)) {
        const char* first_name = zip_ ? zip_get_name(zip_.get(), 0, ZIP_FL_ENC_RAW) : nullptr;
        if (first_name == nullptr) throw std::runtime_error("its zip directory is missing, so it may be cut short");
        const std::string_view name = first_name;
        folder_ = name.substr(0, name.find('/') + 1);
    }

    /// The record's bytes.
    Tensor read(const std::string& record) {
        const auto name = folder_ + record;
        zip_stat_t entry{};
        if (zip_stat(zip_.get(), name.c_str(), ZIP_FL_ENC_RAW, &entry) != 0)
            throw std::runtime_error("it lacks " + name);
        // torch.save does not compress, so its records add up to less than the file.
        if (entry.size > unread_bytes_) throw std::runtime_error(name + " is larger than the file");
        unread_bytes_ -= entry.size;

        auto bytes = at::empty({static_cast<std::int64_t>(entry.size)}, at::kByte);
        const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream(zip_fopen_index(zip_.get(), entry.index, 0),
                                                                        zip_fclose);
        char past_the_end = 0;  // Reading there is what compares the CRC.
        if (!stream || zip_fread(stream.get(), bytes.data_ptr(), entry.size) != bytes.numel() ||
            zip_fread(stream.get(), &past_the_end, 1) != 0) {
            throw std::runtime_error(name + " does not match its checksum");
        }
        return bytes;
    }

private:
    std::unique_ptr<zip_t, decltype(&zip_discard)> zip_;
    std::uintmax_t unread_bytes_;
    std::string folder_;
};

Tensors read_torch_save(const std::filesystem::path& file) {
    Archive archive(file);
    const auto pickle = archive.read("data.pkl");
    if (pickle.nbytes() > pickle_limit_bytes) throw std::runtime_error("its pickle is above the limit of 16 MB");
    return unpickle_tensors(to_bytes(pickle), [&](const std::string& key, at::ScalarType type, std::int64_t elements) {
        const auto bytes = archive.read("data/" + key);
        auto storage = bytes.numel() == 0 ? at::empty({0}, type) : bytes.view(type);
        if (storage.numel() != elements) throw std::runtime_error("the record " + key + " has the wrong size");
        return storage;
    });
}

}  // namespace

TensorFile read_tensor_file(const std::filesystem::path& file) {
    const MappedFile mapped(file);
    const auto bytes = mapped.bytes();
    const auto refuse = [&](std::string_view why) {
        return InputError(std::format("cannot read tensors from {}: {}", file.string(), why));
    };
    if (bytes.starts_with("\x80\x02\x8a\x0a"))
        throw refuse("it has the format of PyTorch before 1.6; load it and save it again");
    if (bytes.starts_with("version https://git-lfs")) throw refuse("it is a Git LFS pointer; run git lfs pull");
    try {
        return bytes.starts_with("PK\x03\x04") ? TensorFile{.tensors = read_torch_save(file)}
                                               : parse_safetensors(bytes);
    } catch (const c10::Error& error) {
        throw refuse(error.what_without_backtrace());
    } catch (const std::exception& error) {
        throw refuse(error.what());
    }
}

}  // namespace bracket
