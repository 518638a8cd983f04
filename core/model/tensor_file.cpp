#include "core/model/tensor_file.hpp"

#include <ATen/ops/empty.h>

#include <format>
#include <memory>
#include <mutex>
#include <utility>

#include "core/model/pickle.hpp"
#include "core/store/mapped_file.hpp"
#include "core/store/zip_file.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

constexpr std::size_t pickle_limit_bytes = 16'000'000;

/// The zip archive that torch.save writes. libzip checks each record's CRC, which LibTorch's own reader does not.
class Archive {
public:
    explicit Archive(const std::filesystem::path& file)
        : zip_(file), unclaimed_bytes_(std::filesystem::file_size(file)) {
        // All the records are in one folder, of any name.
        for (const auto& member : zip_.members())
            records_.emplace(member.name.substr(member.name.find('/') + 1), member);
    }

    /// The tensors, as views of whatever `storage` gives for each record.
    Tensors unpickle(const StorageReader& storage) {
        if (claim("data.pkl") > pickle_limit_bytes) throw std::runtime_error("its pickle is above the limit of 16 MB");
        return unpickle_tensors(to_bytes(read("data.pkl", at::kByte)), [&](const std::string& key, at::ScalarType type,
                                                                           std::int64_t elements) {
            const auto record = "data/" + key;
            const auto bytes = claim(record);
            if (bytes % at::elementSize(type) != 0 || std::cmp_not_equal(bytes / at::elementSize(type), elements))
                throw std::runtime_error("the record " + key + " has the wrong size");
            return storage(record, type, elements);
        });
    }

    Tensor read(const std::string& record, at::ScalarType type) {
        const std::scoped_lock lock(mutex_);
        if (record == last_record_) return last_values_;  // Tensors that share a record are read in turn.
        const auto& member = find(record);
        auto values = at::empty({static_cast<std::int64_t>(member.bytes / at::elementSize(type))}, type);
        if (member.bytes != values.nbytes() || !zip_.read(member, values.data_ptr()))
            throw std::runtime_error(member.name + " does not match its checksum");
        last_record_ = record;
        last_values_ = values;
        return values;
    }

private:
    [[nodiscard]] const ZipFile::Member& find(const std::string& record) const {
        if (!records_.contains(record)) throw std::runtime_error("it lacks " + record);
        return records_.at(record);
    }

    /// A record's size. torch.save does not compress, so its records add up to less than the file.
    std::size_t claim(const std::string& record) {
        const auto bytes = find(record).bytes;
        if (bytes > unclaimed_bytes_) throw std::runtime_error(record + " is larger than the file");
        unclaimed_bytes_ -= bytes;
        return bytes;
    }

    ZipFile zip_;
    std::uintmax_t unclaimed_bytes_;
    std::map<std::string, ZipFile::Member> records_;
    std::mutex mutex_;
    std::string last_record_;
    Tensor last_values_;
};

Tensors read_torch_save(const std::filesystem::path& file) {
    Archive archive(file);
    return archive.unpickle(
        [&](const std::string& record, at::ScalarType type, std::int64_t) { return archive.read(record, type); });
}

StoredTensors index_torch_save(const std::filesystem::path& file) {
    const auto archive = std::make_shared<Archive>(file);
    // A tensor on the meta device has a shape and strides, but no values.
    std::map<const c10::StorageImpl*, std::string> records;
    const auto outlines = archive->unpickle([&](const std::string& record, at::ScalarType type, std::int64_t elements) {
        auto storage = at::empty({elements}, at::device(at::kMeta).dtype(type));
        records[storage.storage().unsafeGetStorageImpl()] = record;
        return storage;
    });
    StoredTensors tensors;
    for (const auto& [name, outline] : outlines) {
        const auto read = [archive, view = outline, record = records.at(outline.storage().unsafeGetStorageImpl())] {
            return archive->read(record, view.scalar_type())
                .as_strided(view.sizes(), view.strides(), view.storage_offset());
        };
        tensors[name] = {outline.sizes().vec(), read};
    }
    return tensors;
}

/// Throws for the other files that users take for one.
bool is_torch_save(std::string_view bytes) {
    if (bytes.starts_with("\x80\x02\x8a\x0a"))
        throw std::runtime_error("it has the format of PyTorch before 1.6; load it and save it again");
    if (bytes.starts_with("version https://git-lfs"))
        throw std::runtime_error("it is a Git LFS pointer; run git lfs pull");
    return bytes.starts_with("PK\x03\x04");
}

template <typename Read>
auto blaming(const std::filesystem::path& file, Read read) {
    const auto refuse = [&](std::string_view why) {
        return InputError(std::format("cannot read tensors from {}: {}", file.string(), why));
    };
    try {
        return read();
    } catch (const c10::Error& error) {
        throw refuse(error.what_without_backtrace());
    } catch (const std::exception& error) {
        throw refuse(error.what());
    }
}

}  // namespace

TensorFile read_tensor_file(const std::filesystem::path& file) {
    const MappedFile mapped(file);
    return blaming(file, [&] {
        return is_torch_save(mapped.bytes()) ? TensorFile{.tensors = read_torch_save(file)}
                                             : parse_safetensors(mapped.bytes());
    });
}

StoredTensors index_tensor_file(const std::filesystem::path& file) {
    const MappedFile mapped(file);
    const auto written = std::filesystem::last_write_time(file);
    auto tensors = blaming(file, [&] {
        return is_torch_save(mapped.bytes()) ? index_torch_save(file) : index_safetensors(mapped.bytes());
    });
    for (auto& [name, tensor] : tensors) {
        tensor.read = [file, mapped, written, read = std::move(tensor.read)] {
            return blaming(file, [&] {
                // Results are filed under the hash that the file had at the start.
                if (std::filesystem::last_write_time(file) != written)
                    throw std::runtime_error("it changed during the run");
                return read();
            });
        };
    }
    return tensors;
}

}  // namespace bracket
