#include "core/run/journal.hpp"

#include <nlohmann/json.hpp>

#include "core/store/pieces.hpp"

namespace bracket {
namespace fs = std::filesystem;
using Json = nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Work, depth, views, crops, plain_megapixels, crop_megapixels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, predicted, confidence, capture_s, own_s, work, shots, views, kept, logged,
                                   by_exposure, needs_whole_stream)

namespace {

fs::path write_outcomes(const fs::path& folder, std::size_t first, const std::vector<Outcome>& outcomes,
                        bool has_state) {
    std::string bytes;  // CBOR, unlike JSON, keeps NaN.
    Json::to_cbor({{"first", first}, {"outcomes", outcomes}, {"has_state", has_state}}, bytes);
    return write_piece(folder, bytes);
}

void remove_all_but(const fs::path& kept) {
    for (const auto& entry : fs::directory_iterator(kept.parent_path())) {
        if (entry.path() != kept) fs::remove_all(entry.path());
    }
}

}  // namespace

Journal::Content Journal::read() const {
    Content content;
    std::map<std::size_t, Outcome> by_position;
    read_pieces(folder_, [&](std::string_view bytes) {
        const auto piece = Json::from_cbor(bytes);
        content.has_state |= piece.at("has_state").get<bool>();
        std::size_t position = piece.at("first");
        for (const auto& outcome : piece.at("outcomes")) by_position.emplace(position++, outcome);
    });
    for (auto& [position, outcome] : by_position) {
        if (position != content.outcomes.size()) break;
        content.outcomes.push_back(std::move(outcome));
    }
    return content;
}

Journal::Checkpoint Journal::resume(std::size_t length) const {
    const auto content = read();
    const auto finished = content.outcomes.size();
    if (finished == length || !content.has_state) return {.position = finished};
    Checkpoint newest;
    read_pieces(folder_ / "state", [&](std::string_view bytes) {
        const auto end_of_line = bytes.find('\n');
        const auto position = std::stoul(std::string(bytes.substr(0, end_of_line)));
        if (position > newest.position && position <= finished)
            newest = {position, std::string(bytes.substr(end_of_line + 1))};
    });
    return newest;
}

void Journal::append(std::size_t first, const std::vector<Outcome>& outcomes, const std::string& state) const {
    write_outcomes(folder_, first, outcomes, !state.empty());
    if (!state.empty())
        remove_all_but(write_piece(folder_ / "state", std::to_string(first + outcomes.size()) + '\n' + state));
}

void Journal::seal() const { remove_all_but(write_outcomes(folder_, 0, outcomes(), false)); }

}  // namespace bracket
