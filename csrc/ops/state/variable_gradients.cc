#include "autodiff/gradient.h"

namespace tfcore {

TFC_GRADIENTS(state, variable) {
  rules.Add("ReadVariableOp DestroyTemporaryVariable", kShapes,
            [](Grad& g, int) { return g.dy(); });
  rules.Add("ResourceGather", kShapes,
            [](Grad& g) { GatherGradient(g, Int(g.number("batch_dims"))); });
  rules.Add("ResourceGatherNd", kShapes, GatherNdGradient);
  // The rest change state, or read an iterator.
  rules.NoneInFamily("state");
}

}  // namespace tfcore
