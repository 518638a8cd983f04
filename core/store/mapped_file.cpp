#include "core/store/mapped_file.hpp"

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>

#include <format>

#include "sensors/base/error.hpp"

namespace bracket {

MappedFile::MappedFile(const std::filesystem::path& file) {
    namespace ipc = boost::interprocess;
    try {
        if (std::filesystem::file_size(file) == 0) return;
        auto region =
            std::make_shared<ipc::mapped_region>(ipc::file_mapping(file.c_str(), ipc::read_only), ipc::read_only);
        bytes_ = {static_cast<const char*>(region->get_address()), region->get_size()};
        mapping_ = std::move(region);
    } catch (const std::filesystem::filesystem_error& error) {
        throw InputError(std::format("cannot read {}: {}", file.string(), error.code().message()));
    } catch (const ipc::interprocess_exception& error) {
        throw InputError(std::format("cannot read {}: {}", file.string(), error.what()));
    }
}

}  // namespace bracket
