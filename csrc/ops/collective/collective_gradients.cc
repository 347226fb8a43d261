// What is differentiated is the sum of all processes' targets, so all must ask at the same time.
#include "autodiff/gradient.h"

namespace tfcore {
namespace {

Val Merged(Grad& g, Val x, const char* merge, const char* op = "CollectiveReduceV2") {
  return g.Op(op, {x, g.x(1), g.x(2), g.x(3)}, {{"merge_op", merge}, {"final_op", "Id"}});
}

Val Gathered(Grad& g, Val x) {
  const Val wide = x.dtype() == DType::kBFloat16 ? Cast(x, DType::kFloat32) : x;
  return Cast(g.Op("CollectiveGatherV2", {wide, g.x(1), g.x(2), g.x(3)}), x.dtype());
}

// The product of the other processes' values.
Val OtherFactors(Grad& g, Val x) {
  const Val is_zero = Equal(x, 0);
  const Val own_zeros = Cast(is_zero, x.dtype());
  const Val factor = Where(is_zero, 1, x);
  const Val product = Merged(g, factor, "Mul") / factor;
  return Where(Equal(Merged(g, own_zeros, "Add"), own_zeros), product, 0);
}

Val ReductionGradient(Grad& g, int) {
  const Val x = g.x();
  Val total = g.Is("CollectiveReduceV2") ? Merged(g, g.dy(), "Add") : Gathered(g, g.dy());
  if (g.Has("final_op", "Div")) total = total / Cast(g.x(1), x.dtype());
  if (g.Has("merge_op", "Add")) return total;
  if (g.Has("merge_op", "Mul")) return total * OtherFactors(g, x);
  // Processes that tie for the extreme share its gradient.
  const Val extreme = Merged(g, x, g.Has("merge_op", "Max") ? "Max" : "Min");
  const Val is_chosen = Cast(Equal(x, extreme), x.dtype());
  return total * is_chosen / Merged(g, is_chosen, "Add");
}

}  // namespace

TFC_GRADIENTS(collective, collective) {
  rules.Add("CollectiveReduceV2 CollectiveReduceScatterV2", kInputs, ReductionGradient);
  rules.Add("CollectiveGatherV2", kShapes,
            [](Grad& g, int) { return Merged(g, g.dy(), "Add", "CollectiveReduceScatterV2"); });
  rules.Refuse("CollectiveBcastSendV2",
               "the receivers have no input, so they would never send their gradients back; use "
               "an all-reduce to which they add zeros");
}

}  // namespace tfcore
