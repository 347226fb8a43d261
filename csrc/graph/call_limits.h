#pragma once

#include "graph/subgraph.h"

namespace tfcore {

// Throws kInvalidArgument if the functions that the subgraph needs are recursive, nest too deep, or
// would be too large once inlined. It takes time in proportion to their stored size.
void CheckCallLimits(const Subgraph& subgraph);

}  // namespace tfcore
