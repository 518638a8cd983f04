#include "core/store/zip_file.hpp"

#include <zip.h>

#include <format>
#include <utility>

#include "sensors/base/error.hpp"

namespace bracket {

ZipFile::ZipFile(const std::filesystem::path& file) : zip_(zip_open(file.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
    if (!zip_) throw InputError(std::format("{} is not a whole zip file; was its download cut short?", file.string()));
}

std::vector<ZipFile::Member> ZipFile::members() const {
    const std::scoped_lock lock(mutex_);
    std::vector<Member> all;
    for (zip_int64_t index = 0; index < zip_get_num_entries(zip_.get(), 0); ++index) {
        if (zip_stat_t entry{}; zip_stat_index(zip_.get(), index, 0, &entry) == 0)
            all.push_back({.name = entry.name, .index = entry.index, .bytes = entry.size});
    }
    return all;
}

bool ZipFile::read(const Member& member, void* buffer) const {
    const std::scoped_lock lock(mutex_);
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream(zip_fopen_index(zip_.get(), member.index, 0),
                                                                    zip_fclose);
    char past_the_end = 0;  // Reading there is what compares the checksum.
    return stream && std::cmp_equal(zip_fread(stream.get(), buffer, member.bytes), member.bytes) &&
           zip_fread(stream.get(), &past_the_end, 1) == 0;
}

}  // namespace bracket
