#include <iostream>

#include "core/store/progress.hpp"
#include "sensors/base/error.hpp"
#include "tools/command.hpp"

int main(int count, char** words) {
    try {
        const int code = bracket::dispatch({words + 1, words + count});
        if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
        return code;
    } catch (const bracket::InputError& error) {
        bracket::tell(std::string("error: ") + error.what());
        return 2;
    } catch (const std::exception& error) {
        bracket::tell(std::string("error: ") + error.what());
        return 1;
    }
}
