#include "core/encode/source.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <format>
#include <set>
#include <sstream>

#include "core/encode/view_cache.hpp"
#include "core/model/tensor_file.hpp"
#include "core/store/code_version.hpp"
#include "core/store/progress.hpp"
#include "sensors/base/error.hpp"

namespace bracket {
namespace {

constexpr std::size_t sample_limit = 400;
constexpr int views_per_photo = 4;
constexpr int sample_seed = 0;
constexpr const char* format_name = "bracket source statistics 1";

std::string name_of(Pooling pooling) { return pooling == Pooling::pooled ? "pooled" : "per-token"; }

/// Some photographs of a folder.
struct Sample {
    Sample(const std::filesystem::path& folder, const DeclaredCoding& coding)
        : tree(folder), photos(list_photos(tree)) {
        std::ranges::sort(photos, {}, [](const Photo& photo) { return Random(sample_seed).at(photo.id).key(); });
        photos.resize(std::min(photos.size(), sample_limit));
        hash_photos(tree, photos);
        std::ranges::sort(photos, {}, &Photo::content);
        std::vector<std::string> names;
        std::vector<std::vector<std::string>> scenes;
        for (const auto& photo : photos) {
            hashes.push_back(photo.content.hex());
            scenes.push_back({names.emplace_back(photo.id)});
        }
        codings = find_codings(tree, scenes, names, coding);
    }

    [[nodiscard]] Image read(const Photo& photo) const {
        return decode_image(tree.read(photo.id), photo.file,
                            codings.contains(photo.id) ? codings.at(photo.id) : Coding{});
    }

    FileTree tree;
    std::vector<Photo> photos;
    std::vector<std::string> hashes;
    std::map<std::string, Coding> codings;
};

Moments measure(Encoder& encoder, const Sample& sample, const std::shared_ptr<const Probe>& probe) {
    Progress progress("Source statistics from " + sample.tree.root().string(), "views",
                      std::ssize(sample.photos) * views_per_photo);
    MomentSum sum;
    std::deque<std::future<Tensor>> in_flight;
    const auto collect_until = [&](int left) {
        for (; std::ssize(in_flight) > left; in_flight.pop_front()) {
            sum.add(in_flight.front().get());
            progress.advance();
        }
    };
    for (const auto& photo : sample.photos) {
        ViewRecipe view{.render_frame = [image = sample.read(photo)] { return image; },
                        .frame_random = Random(sample_seed).at(photo.content.hex())};
        std::vector<Encoder::Cut> cuts;
        for (; view.number < views_per_photo; ++view.number)
            cuts.push_back(view.cut(encoder.model().architecture().preprocessing));
        for (auto& answer : encoder.submit(probe, std::move(cuts))) in_flight.push_back(std::move(answer));
        collect_until(3 * encoder.lanes() * encoder.batch_size());
    }
    collect_until(0);
    return sum.total();
}

TensorFile statistics_of(Encoder& encoder, const Sample& sample, const Taps& taps, const Prompts& prompts) {
    const auto& model = encoder.model();
    const auto probe = Probe::moments(taps, prompts);
    auto key = hash_of(model.encoding_key(), code_version::frames, probe->key, sample.hashes);
    for (const auto& [file, coding] : sample.codings) key = hash_of(key, coding.bits, coding.is_linear);

    auto file = parse_safetensors(cached("sources", key, [&] {
        const auto [mean, variance] = measure(encoder, sample, probe);
        return to_safetensors(
            {.tensors = {{"mean", mean}, {"variance", variance}, {"layers", at::tensor(taps.layers)}}});
    }));
    if (!prompts.empty()) file.tensors["prompts"] = at::cat(prompts).detach();
    file.metadata = {{"format", format_name},
                     {"model", model.name()},
                     {"model_hash", model.hash().hex()},
                     {"precision", model.backend().precision()},
                     {"pooling", name_of(taps.pooling)},
                     {"seed", std::to_string(sample_seed)},
                     {"views_per_photograph", std::to_string(views_per_photo)},
                     {"photographs", join(sample.hashes, " ")}};
    if (!sample.codings.empty()) file.metadata["linear"] = std::format("{}", sample.codings.begin()->second.is_linear);
    return file;
}

void refuse_shared(const std::vector<std::string>& source_hashes, const Dataset& dataset) {
    const std::set source(source_hashes.begin(), source_hashes.end());
    const auto is_shared = [&](const Hash& content) { return source.contains(content.hex()); };
    if (std::ranges::none_of(dataset.pictures(), is_shared)) return;
    const auto scene = std::ranges::find_if(dataset.scenes, is_shared, &Photo::content);
    throw InputError(std::format("they would include {}, which the method is scored on; use other photographs",
                                 scene == dataset.scenes.end() ? "one of the captures" : "the scene " + scene->id));
}

/// Prompts come from a matrix product, whose last bits differ between machines.
bool same_prompts(const Tensor& stored, const Prompts& prompts) {
    if (prompts.empty() || !stored.defined()) return prompts.empty() && !stored.defined();
    const auto all = at::cat(prompts);
    return stored.sizes() == all.sizes() && stored.to(at::kFloat).allclose(all, 1e-4, 1e-5);
}

Source fitting_part(TensorFile file, const Model& model, const Taps& taps, const Prompts& prompts,
                    const Dataset& dataset) {
    auto& facts = file.metadata;
    if (facts["format"] != format_name) throw InputError("`bracket stats` did not write this file");
    if (facts["model_hash"] != model.hash().hex()) {
        throw InputError(std::format("they are of {} ({:.8}), and the run uses {} ({:.8})", facts["model"],
                                     facts["model_hash"], model.name(), model.hash().hex()));
    }
    if (!same_prompts(file.tensors["prompts"], prompts)) {
        throw InputError("they were taken with other prompts than the method's; see `bracket stats --maple`");
    }
    if (facts["pooling"] != name_of(taps.pooling)) {
        throw InputError(std::format("they are {}; make them with `bracket stats --statistics {}`", facts["pooling"],
                                     name_of(taps.pooling)));
    }
    if (facts.contains("linear") && facts["linear"] != std::format("{}", dataset.coding.is_linear))
        throw InputError("they are of 16-bit files, and `bracket stats --linear` did not match data.linear");
    std::istringstream hashes(facts["photographs"]);
    refuse_shared({std::istream_iterator<std::string>(hashes), {}}, dataset);

    const auto layers = file.tensors["layers"];
    const auto shape = model.shape();
    for (const auto& moment : {file.tensors["mean"], file.tensors["variance"]}) {
        std::vector<std::int64_t> expected{layers.defined() ? layers.numel() : 0, shape.width};
        if (taps.pooling == Pooling::per_token)
            expected.insert(expected.begin() + 1, shape.tokens + (prompts.empty() ? 0 : prompts[0].size(0)));
        if (!layers.defined() || !moment.defined() || moment.sizes() != expected ||
            !moment.isfinite().all().item<bool>()) {
            throw InputError("the file is damaged");
        }
    }
    std::vector<std::int64_t> rows;
    for (const int layer : taps.layers) {
        const auto matches = layers.flatten().eq(layer).nonzero();
        if (matches.numel() == 0)
            throw InputError(std::format("they lack layer {}; make them with `bracket stats --layers`", layer));
        rows.push_back(matches[0].item<std::int64_t>());
    }
    return {.taps = taps,
            .moments = {.mean = file.tensors["mean"].index_select(0, at::tensor(rows)),
                        .variance = file.tensors["variance"].index_select(0, at::tensor(rows))}};
}

}  // namespace

TensorFile source_statistics(Encoder& encoder, const std::filesystem::path& folder, const Taps& taps,
                             const Prompts& prompts, const DeclaredCoding& coding) {
    return statistics_of(encoder, Sample(folder, coding), taps, prompts);
}

Source load_source(Encoder& encoder, const std::filesystem::path& from, const Taps& taps, const Prompts& prompts,
                   const Dataset& dataset) {
    try {
        if (!FileTree::exists(from))
            return fitting_part(read_tensor_file(from), encoder.model(), taps, prompts, dataset);
        const Sample sample(from, dataset.coding);
        refuse_shared(sample.hashes, dataset);  // Before the work, not after it.
        return fitting_part(statistics_of(encoder, sample, taps, prompts), encoder.model(), taps, prompts, dataset);
    } catch (const InputError& error) {
        throw InputError(std::format("cannot use source statistics from {}: {}", from.string(), error.what()));
    }
}

}  // namespace bracket
