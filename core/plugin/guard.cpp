#include "core/plugin/guard.hpp"

#include <c10/util/Exception.h>
#include <unistd.h>

#include <csignal>
#include <format>
#include <mutex>
#include <vector>

#include "sensors/base/error.hpp"

namespace bracket {
namespace {

thread_local const std::string* last_words = nullptr;

void on_crash(int signal) {
    if (last_words != nullptr) std::ignore = ::write(STDERR_FILENO, last_words->data(), last_words->size());
    std::ignore = std::raise(signal);  // The handler has been reset, so this ends the process as the crash would have.
}

/// A stack of its own lets the handler run even when the plugin has overflowed the thread's.
class SignalStack {
public:
    SignalStack() {
        static std::once_flag once;
        std::call_once(once, [] {
            struct sigaction action{};
            action.sa_handler = on_crash;
            action.sa_flags = SA_ONSTACK | SA_RESETHAND;
            for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) ::sigaction(signal, &action, nullptr);
        });
        const stack_t own{.ss_sp = memory_.data(), .ss_size = memory_.size()};
        ::sigaltstack(&own, &previous_);
    }
    SignalStack(const SignalStack&) = delete;
    SignalStack& operator=(const SignalStack&) = delete;
    ~SignalStack() { ::sigaltstack(&previous_, nullptr); }

private:
    std::vector<char> memory_ = std::vector<char>(std::size_t{1} << 17U);
    stack_t previous_{};
};

}  // namespace

void call_plugin(const PluginFile& plugin, std::string_view where, const std::function<void()>& call) {
    thread_local const SignalStack stack;
    const auto words = std::format("\nbracket: the plugin '{}' ({}) crashed {}. Finished episodes are kept.\n",
                                   plugin.name, plugin.file.string(), where);
    last_words = &words;
    std::optional<std::string> problem;
    bool is_refusal = false;
    try {
        call();
    } catch (const c10::Error& error) {
        problem = error.what_without_backtrace();
    } catch (const std::exception& error) {
        problem = error.what();
        is_refusal = dynamic_cast<const InputError*>(&error) != nullptr;
    } catch (...) {
        problem = "it threw something that is not a std::exception";
    }
    last_words = nullptr;
    if (problem)
        throw PluginFailure(std::format("the plugin '{}' stopped {}: {}", plugin.name, where, *problem), is_refusal);
}

}  // namespace bracket
