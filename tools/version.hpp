#pragma once

namespace bracket {

extern const char* const version;
extern const char* const commit;  ///< ends in "-dirty" if the checkout had changes, and is "unknown" without git

}  // namespace bracket
