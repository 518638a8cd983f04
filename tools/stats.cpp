#include "core/encode/source.hpp"
#include "core/store/progress.hpp"
#include "sensors/io/files.hpp"
#include "tools/command.hpp"

namespace bracket {
namespace {

int stats(const Arguments& arguments) {
    const auto out = arguments.required("out");
    const auto layers = arguments.whole_numbers("layers", "1,2,3");
    const auto pooling = arguments.choice("statistics", {"pooled", "per-token"});

    compute_on_this_thread_only();
    const Model model({.name = arguments.get("model", ModelSettings{}.name)},
                      Backend::choose(arguments.get("device", "auto"), arguments.get("precision", "auto")));
    const Taps taps{.layers = layers, .pooling = pooling == "pooled" ? Pooling::pooled : Pooling::per_token};

    Encoder encoder(model);
    write_file(out, to_safetensors(source_statistics(encoder, arguments.operands.front(), taps, {})));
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
                 {"precision", "PRECISION", "auto (the default) or fp32"},
                 {"device", "DEVICE", "auto (the default), cpu, cuda or cuda:N"}},
     .examples = {"bracket stats clean-photos --model google/vit-base-patch16-224 -o source.safetensors"},
     .run = stats});

}  // namespace
}  // namespace bracket
