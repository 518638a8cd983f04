#include "core/model/safetensors.hpp"

#include <ATen/ops/empty.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>

namespace bracket {
namespace {

const std::map<std::string, at::ScalarType>& types() {
    static const std::map<std::string, at::ScalarType> by_name{
        {"F64", at::kDouble}, {"F32", at::kFloat}, {"F16", at::kHalf}, {"BF16", at::kBFloat16}, {"I64", at::kLong},
        {"I32", at::kInt},    {"I16", at::kShort}, {"I8", at::kChar},  {"U8", at::kByte},       {"BOOL", at::kBool}};
    return by_name;
}

auto type_of(const Tensor& tensor) {
    return std::ranges::find(types(), tensor.scalar_type(), [](const auto& entry) { return entry.second; });
}

constexpr std::uint64_t header_limit_bytes = 100'000'000;  // The format's own limit.

void check_size(std::string_view bytes, at::IntArrayRef shape, at::ScalarType type) {
    auto expected_bytes = static_cast<double>(at::elementSize(type));  // A double cannot overflow.
    for (const auto side : shape) expected_bytes *= static_cast<double>(side);
    if (expected_bytes != static_cast<double>(bytes.size()))
        throw std::runtime_error("a tensor's size does not fit its shape");
}

/// The header, and the data after it.
std::pair<nlohmann::json, std::string_view> split(std::string_view bytes) {
    std::uint64_t header_bytes = 0;
    if (bytes.size() < sizeof header_bytes) throw std::runtime_error("it is too short");
    std::memcpy(&header_bytes, bytes.data(), sizeof header_bytes);
    bytes.remove_prefix(sizeof header_bytes);
    if (header_bytes > std::min<std::uint64_t>(bytes.size(), header_limit_bytes)) {
        throw std::runtime_error("it has no safetensors header");
    }
    const auto whole_numbers_only = [](int /*depth*/, nlohmann::json::parse_event_t /*event*/,
                                       const nlohmann::json& value) {
        if (value.is_number_float()) throw std::runtime_error("its header has a size that is not a whole number");
        return true;
    };
    return {nlohmann::json::parse(bytes.substr(0, header_bytes), whole_numbers_only), bytes.substr(header_bytes)};
}

StoredTensors index_of(const nlohmann::json& header, std::string_view data) {
    StoredTensors tensors;
    std::size_t used_bytes = 0;
    for (const auto& [name, entry] : header.items()) {
        if (name == "__metadata__") continue;
        const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
        if (begin > end || end > data.size()) throw std::runtime_error("it is cut short");
        used_bytes += end - begin;
        if (used_bytes > data.size()) throw std::runtime_error("its tensors overlap");
        const auto type = types().find(entry.at("dtype").get<std::string>());
        if (type == types().end()) throw std::runtime_error(name + " has an unsupported type");
        const auto bytes = data.substr(begin, end - begin);
        const auto shape = entry.at("shape").get<std::vector<std::int64_t>>();
        check_size(bytes, shape, type->second);
        tensors[name] = {shape, [=] { return from_bytes(bytes, shape, type->second); }};
    }
    return tensors;
}

}  // namespace

std::string to_bytes(const Tensor& tensor) {
    const auto dense = tensor.detach().cpu().contiguous();
    return {static_cast<const char*>(dense.const_data_ptr()), dense.nbytes()};
}

Tensor from_bytes(std::string_view bytes, at::IntArrayRef shape, at::ScalarType type) {
    check_size(bytes, shape, type);
    auto tensor = at::empty(shape, type);
    if (!bytes.empty()) std::memcpy(tensor.data_ptr(), bytes.data(), bytes.size());
    return tensor;
}

Hash hash_tensors(const std::vector<Tensor>& tensors) {
    Hash hash;
    for (const auto& tensor : tensors)
        hash = hash_of(hash, tensor.sizes(), tensor.scalar_type(), hash_bytes(to_bytes(tensor)));
    return hash;
}

StoredTensors index_safetensors(std::string_view bytes) {
    const auto [header, data] = split(bytes);
    return index_of(header, data);
}

TensorFile parse_safetensors(std::string_view bytes) {
    const auto [header, data] = split(bytes);
    TensorFile file;
    for (const auto& [name, stored] : index_of(header, data)) file.tensors[name] = stored.read();
    if (header.contains("__metadata__")) header.at("__metadata__").get_to(file.metadata);
    return file;
}

bool can_be_saved(const std::string& name, const Tensor& tensor) {
    return name != "__metadata__" && tensor.layout() == at::kStrided && type_of(tensor) != types().end();
}

std::string to_safetensors(const TensorFile& file) {
    nlohmann::json header{{"__metadata__", file.metadata}};
    std::string data;
    for (const auto& [name, tensor] : file.tensors) {
        if (!tensor.defined()) continue;
        if (!can_be_saved(name, tensor)) throw std::invalid_argument("the tensor '" + name + "' cannot be saved");
        const auto begin = data.size();
        data += to_bytes(tensor);
        header[name] = {
            {"dtype", type_of(tensor)->first}, {"shape", tensor.sizes().vec()}, {"data_offsets", {begin, data.size()}}};
    }
    auto text = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    text.resize((text.size() + 7) / 8 * 8, ' ');
    const std::uint64_t header_bytes = text.size();
    return std::string(reinterpret_cast<const char*>(&header_bytes), sizeof header_bytes) + text + data;
}

}  // namespace bracket
