#include "autodiff/gradient.h"

namespace tfcore {

TFC_GRADIENTS(ctc, ctc) {
  // The op's second output is the loss's gradient.
  rules.Add("CTCLoss", kOutputs, [](Grad& g, int) {
    return Expand(g.dy(0), -1) *
           Op("PreventGradient", {g.y(1)}, {{"message", "CTCLoss has no second derivative"}});
  });
  rules.None("CTCGreedyDecoder CTCBeamSearchDecoder");
}

}  // namespace tfcore
