#pragma once

#include <torch/headeronly/version.h>

#include <type_traits>

#include "core/api/episode.hpp"
#include "core/api/parameters.hpp"
#include "core/api/setup.hpp"

namespace bracket {

/// A predictor's answer. The class with the highest score is the prediction, and the lowest index wins a tie.
struct BRACKET_API Prediction {
    Tensor scores;  ///< [classes]
    double confidence = 0;

    /// The confidence is the winner's probability.
    static Prediction from_logits(const Tensor& logits);
    /// The confidence is the winner's share of the votes.
    static Prediction from_votes(const Tensor& votes);
};

/// One object serves all the episodes of a run, from several threads at once. So `capture` and `predict` are const,
/// and whatever must be remembered goes in `Episode::state`.
class BRACKET_API Plugin {
public:
    Plugin() = default;
    Plugin(const Plugin&) = delete;
    Plugin& operator=(const Plugin&) = delete;
    virtual ~Plugin();

    /// Called once before the run, to load files and to refuse a model that will not do.
    virtual void prepare(Setup& setup);
};

/// Decides what to shoot and which frames to keep.
class BRACKET_API CapturePolicy : public virtual Plugin {
public:
    virtual Frames capture(Episode& episode) const = 0;
};

/// Turns the kept frames, of which there is at least one, into a class.
class BRACKET_API Predictor : public virtual Plugin {
public:
    virtual Prediction predict(Episode& episode, const Frames& frames) const = 0;
};

template <typename Method>
Plugin* create_plugin(Parameters& parameters) {
    static_assert(std::is_base_of_v<CapturePolicy, Method> || std::is_base_of_v<Predictor, Method>,
                  "A plugin derives from CapturePolicy, from Predictor, or from both.");
    if constexpr (std::is_constructible_v<Method, Parameters&>) {
        return new Method(parameters);
    } else {
        return new Method;
    }
}

}  // namespace bracket

/// Goes up whenever a compiled plugin would no longer fit these headers.
#define BRACKET_API_VERSION "1"

#define BRACKET_QUOTED(text) #text
#define BRACKET_TEXT(macro) BRACKET_QUOTED(macro)

#ifdef _LIBCPP_VERSION
#define BRACKET_CXX_ABI "libc++"
#elif defined(_GLIBCXX_DEBUG)
#define BRACKET_CXX_ABI "libstdc++ in debug mode"
#elif _GLIBCXX_USE_CXX11_ABI
#define BRACKET_CXX_ABI "libstdc++"
#else
#define BRACKET_CXX_ABI "libstdc++ before C++11"
#endif

/// What a plugin and the harness must agree on.
#define BRACKET_COMPATIBILITY                              \
    "plugin API " BRACKET_API_VERSION ", " BRACKET_CXX_ABI \
    ", LibTorch " BRACKET_TEXT(TORCH_VERSION_MAJOR) "." BRACKET_TEXT(TORCH_VERSION_MINOR)

#define BRACKET_RECORD_MARK "\177Bracket plugin\n"

/// Ends a plugin's file. The record is plain text that the harness reads from the library before any of its code runs.
#define BRACKET_PLUGIN(name, summary, Method)                                                        \
    extern "C" BRACKET_API const char bracket_plugin_record[] =                                      \
        BRACKET_RECORD_MARK BRACKET_COMPATIBILITY "\n" name "\n" summary;                            \
    extern "C" BRACKET_API bracket::Plugin* bracket_plugin_create(bracket::Parameters& parameters) { \
        return bracket::create_plugin<Method>(parameters);                                           \
    }
