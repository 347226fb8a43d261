#pragma once

#include <optional>

#include "core/op_def.h"

namespace tfcore::capi {

// The schema of an op that cannot run here, but that optimizer plugins look up: the boundaries of a
// function, and TensorFlow's fused ops, which plugins make on the way to their own.
std::optional<OpDef> LookupOnlyOp(std::string_view name);

}  // namespace tfcore::capi
