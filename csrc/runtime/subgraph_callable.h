#pragma once

#include "graph/subgraph.h"
#include "runtime/callable.h"

namespace tfcore {

// `bound` are values for the last feeds. The caller has checked that the ops needed are there.
Ref<Callable> MakeSubgraphCallable(Subgraph subgraph, std::vector<Tensor> bound,
                                   Ref<ResourceManager> resources,
                                   Ref<const CompileOptions> options = nullptr);

}  // namespace tfcore
