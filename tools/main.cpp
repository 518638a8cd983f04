#include <opencv2/core/utils/logger.hpp>

#include <iostream>

#include "core/store/cache_space.hpp"
#include "core/store/progress.hpp"
#include "sensors/base/error.hpp"
#include "tools/command.hpp"

int main(int count, char** words) {
    try {
        cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);  // Our own message names a bad file.
        const int code = bracket::dispatch({words + 1, words + count});
        bracket::settle_cache();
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
