// A plugin that calls a function which no library defines.

#include "core/api/plugin.hpp"

bracket::Frames defined_nowhere();

namespace {

class Unresolved final : public bracket::CapturePolicy {
public:
    bracket::Frames capture(bracket::Episode& /*episode*/) const override { return defined_nowhere(); }
};

}  // namespace

BRACKET_PLUGIN("unresolved", "Cannot be loaded", Unresolved)
