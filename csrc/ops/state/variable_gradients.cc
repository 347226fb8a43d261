#include "autodiff/gradient.h"

namespace tfcore {

TFC_GRADIENTS(state, variable) {
  rules.Add("ReadVariableOp DestroyTemporaryVariable", kShapes,
            [](Grad& g, int) { return g.dy(); });
  rules.Add("ResourceGather", kShapes,
            [](Grad& g) { GatherGradient(g, Int(g.number("batch_dims"))); });
  rules.Add("ResourceGatherNd", kShapes, [](Grad& g, int) {
    return Op("ScatterNd", {g.x(1), g.dy(), Cast(ShapeOf(g.x()), g.x(1).dtype())});
  });
  // The rest change state, or read an iterator.
  rules.NoneInFamily("state");
}

}  // namespace tfcore
