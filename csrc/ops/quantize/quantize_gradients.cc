#include "autodiff/gradient.h"

namespace tfcore {
namespace {

// The gradient passes straight through the rounding. In V4 that of a clipped value goes to the
// bound.
Val ThroughRounding(Grad& g, int input) {
  if (!g.Is("QuantizeAndDequantizeV4") || !g.flag("range_given")) {
    return input == 0 ? g.dy() : Val();
  }
  const int axis = g.number("axis");
  const auto spread = [&](Val bound) {
    if (axis < 0) return bound;
    return Reshape(bound, Join({-1, Fill(Join({RankOf(g.x()) - (axis + 1)}), 1, DType::kInt32)}));
  };
  const Val low = spread(g.x(1)), high = spread(g.x(2));
  if (input == 0) return Where((g.x() >= low) & (g.x() <= high), g.dy(), 0);
  const Val clipped = Where(input == 1 ? g.x() < low : g.x() > high, g.dy(), 0);
  return LikeInput(SumTo(clipped, low), g.x(input));
}

}  // namespace

TFC_GRADIENTS(quantize, quantize) {
  rules.Add("QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4", kInputs,
            ThroughRounding);
  // The rest compute with integers.
  rules.NoneInFamily("quantize");
}

}  // namespace tfcore
