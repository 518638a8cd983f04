// A predictor that goes wrong on request, from some episode of each stream on.

#include <bracket.hpp>

#include <atomic>
#include <csignal>
#include <random>
#include <utility>

namespace {

using namespace bracket;

class Faulty final : public Predictor {
public:
    explicit Faulty(Parameters& parameters)
        : fault_(parameters.choice(
              "fault",
              {"none", "throw", "nan", "shape", "crash", "kill", "random", "member", "flat", "prepare", "complex"},
              "What goes wrong")),
          after_(parameters.integer("after", 0, Range::not_negative, "How many episodes go well first")) {
        parameters.file("data", "Read by nobody");
    }

    void prepare(Setup& /*setup*/) override {
        if (fault_ == "prepare") throw std::runtime_error("unprepared");
        if (std::exchange(is_prepared_, true)) throw std::logic_error("prepared twice");
    }

    Prediction predict(Episode& episode, const Frames& frames) const override {
        auto logits = episode.encode(frames).logits[0];
        auto& seen = episode.state().try_emplace("seen", at::zeros({})).first->second;
        episode.log("seen", seen.item<double>());
        if (seen.add_(1).item<int>() <= after_) return Prediction::from_logits(logits);

        if (fault_ == "throw") throw std::runtime_error("on purpose");
        if (fault_ == "crash") std::ignore = std::raise(SIGSEGV);
        if (fault_ == "kill" && std::getenv("FAULTY_SPARED") == nullptr) std::ignore = std::raise(SIGKILL);
        if (fault_ == "complex") episode.state()["phase"] = at::zeros({1}, at::kComplexFloat);
        if (fault_ == "nan") logits[1] = std::nan("");
        if (fault_ == "shape") logits = logits.slice(0, 1);
        if (fault_ == "random") episode.log("noise", std::random_device()());
        if (fault_ == "member") episode.log("calls", ++calls_);
        if (fault_ == "flat") logits = logits / episode.pixels(frames.front()).max();
        return Prediction::from_logits(logits);
    }

private:
    std::string fault_;
    int after_;
    bool is_prepared_ = false;
    mutable std::atomic<int> calls_ = 0;
};

}  // namespace

BRACKET_PLUGIN("faulty", "Goes wrong on request", Faulty)
