// Also the marks of the families that have next to nothing to differentiate.
#include "autodiff/gradient.h"

namespace tfcore {
namespace {

// Only one output is alive, and so only its gradient is.
Val Switch(Grad& g, int) {
  const auto side = [&](int i) { return g.has_dy(i) ? g.dy(i) : Op("ZerosLike", g.y(i)); };
  TFC_REQUIRE(g.x().dtype() != DType::kResource,
              "a variable that is read in a V1 conditional cannot be differentiated");
  return Op("Merge", {side(0), side(1)});
}

Val Merge(Grad& g, int input) { return Op("Switch", {g.dy(), Equal(g.y(1), input)})[1]; }

}  // namespace

TFC_GRADIENTS(control, control) {
  rules.Add("Identity IdentityN RefIdentity Snapshot PlaceholderWithDefault GuaranteeConst",
            kShapes, [](Grad& g, int i) { return g.has_dy(i) ? g.dy(i) : Val(); });
  rules.None("StopGradient");
  rules.Add("PreventGradient", kShapes, [](Grad& g) {
    Fail(Code::kNotFound, "Gradient explicitly disabled. Reason: ", g.attrs().GetString("message"));
  });
  rules.InFrontEnd(
      "PartitionedCall StatefulPartitionedCall If StatelessIf Case StatelessCase While "
      "StatelessWhile EagerPyFunc");
  rules.Add("Switch RefSwitch", kOutputs, Switch);
  rules.Add("Merge RefMerge", kShapes, Merge);
  rules.Refuse("Enter Exit NextIteration RefEnter RefExit RefNextIteration",
               "A loop must be a While node, not a V1 frame.");

  rules.Add("CheckNumerics CheckNumericsV2", kShapes, [](Grad& g, int) {
    const std::string message =
        "Not a number (NaN) or infinity (Inf) values detected in gradient. " +
        g.attrs().GetString("message");
    return g.Again({g.dy()}, {{"message", message.c_str()}});
  });
  rules.Add("Print", kShapes, [](Grad& g, int i) { return i == 0 ? g.dy() : Val(); });
  rules.Moves("StatelessShuffle");
  rules.None("RandomShuffle RandomPoissonV2 StatelessRandomPoisson StatelessRandomBinomial");
  for (const char* family : {"data", "lookup", "parsing", "training"}) rules.NoneInFamily(family);
}

}  // namespace tfcore
