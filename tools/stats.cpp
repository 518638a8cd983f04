#include "core/api/maple.hpp"
#include "core/encode/source.hpp"
#include "core/model/tensor_file.hpp"
#include "core/store/progress.hpp"
#include "sensors/base/error.hpp"
#include "sensors/io/files.hpp"
#include "tools/command.hpp"

namespace bracket {
namespace {

Prompts maple_prompts(const std::string& file, const Model& model) {
    const auto checkpoint = read_tensor_file(file).tensors;
    try {
        std::ignore = model.text_tower();
        return Maple(checkpoint, model.shape(), model.weights().at("vision.class_token")).visual_prompts();
    } catch (const InputError& error) {
        throw InputError("cannot use " + file + " as a MaPLe checkpoint: " + error.what());
    }
}

int stats(const Arguments& arguments) {
    const auto out = arguments.required("out");
    const bool for_promptalign = arguments.has("maple");
    const bool per_token = arguments.choice("statistics", {"pooled", "per-token"}) == "per-token" || for_promptalign;
    const Taps taps{.layers = arguments.whole_numbers("layers", for_promptalign ? "0,1" : "1,2,3"),
                    .pooling = per_token ? Pooling::per_token : Pooling::pooled};

    compute_on_this_thread_only();
    const Model model(
        {.name = arguments.get("model", ModelSettings{}.name)},
        Backend::choose(arguments.get("device", "auto"), arguments.choice("precision", {"auto", "fp32", "int8"})));
    const auto prompts = for_promptalign ? maple_prompts(arguments.required("maple"), model) : Prompts{};
    Encoder encoder(model);
    write_file(out, to_safetensors(source_statistics(encoder, arguments.operands.front(), taps, prompts,
                                                     {.is_linear = arguments.has("linear")})));
    tell("Wrote " + out);
    return 0;
}

const bool registered = add_command(
    {.name = "stats",
     .operands = "FOLDER",
     .summary = "Takes a model's source statistics from a folder of photographs",
     .options = {{"out,o", "FILE", "the file to write, for a scenario's model.source"},
                 {"model", "MODEL", "a Hugging Face name or a folder; the default is " + ModelSettings{}.name},
                 {"layers", "N,N,...", "the blocks whose outputs to measure; the default is MVP's, 1,2,3"},
                 {"statistics", "KIND", "pooled (the default) or per-token"},
                 {"maple", "CHECKPOINT", "for promptalign.statistics: per token, under these prompts, at layers 0,1"},
                 {"linear", "", "16-bit files hold linear light, as with data.linear"},
                 {"precision", "PRECISION", "auto (the default), fp32 or int8"},
                 {"device", "DEVICE", "auto (the default), cpu, cuda or cuda:N"}},
     .examples = {"bracket stats clean-photos --model google/vit-base-patch16-224 -o source.safetensors",
                  "bracket stats clean-photos --maple model.pth.tar-2 -o promptalign.safetensors"},
     .run = stats});

}  // namespace
}  // namespace bracket
