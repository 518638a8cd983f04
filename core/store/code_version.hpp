#pragma once

// Hashes of Bracket's own source, taken at build time, so that no change of code can reuse a stale value.
namespace bracket::code_version {

extern const char* const frames;     ///< all that decides a frame's pixels
extern const char* const encodings;  ///< all that decides a view's encoding, given those pixels
extern const char* const harness;    ///< all that decides a result, the plugins aside

}  // namespace bracket::code_version
