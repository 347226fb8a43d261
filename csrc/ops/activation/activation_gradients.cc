#include "autodiff/gradient.h"

namespace tfcore {
namespace {

Val SoftmaxBackward(Val probabilities, Val dy) {
  return (dy - Sum(dy * probabilities, -1, true)) * probabilities;
}

// The outputs are the loss, and softmax - labels.
Val CrossEntropy(Grad& g, int input) {
  const Val logits = g.x(0), labels = g.x(1);
  const bool is_sparse = g.Is("SparseSoftmaxCrossEntropyWithLogits");
  Vals terms;
  if (g.has_dy(0)) {
    Val slope = g.y(1);
    if (input == 1) {
      slope = -Op("LogSoftmax", BroadcastTo(logits, ShapeOf(slope)));
    } else if (!is_sparse) {  // Labels need not add up to 1.
      const Val total = Sum(BroadcastTo(labels, ShapeOf(slope)), -1, true);
      slope = slope + (slope + labels) * (total - 1);
    }
    terms.push_back(Expand(g.dy(0), -1) * slope);
  }
  if (g.has_dy(1)) {
    const Val full = BroadcastTo(logits, ShapeOf(g.y(1)));
    terms.push_back(input == 1 ? -g.dy(1) : SoftmaxBackward(Op("Softmax", full), g.dy(1)));
  }
  return AddAll(terms);
}

Val BiasAddGrad(Grad& g, int) {
  const Val trailing = g.Has("data_format", "NCHW") ? RankOf(g.x()) - 2 : Int(0);
  const Val ones = Fill(Join({trailing}), 1, DType::kInt32);
  return BroadcastTo(Reshape(g.dy(), Join({-1, ones})), ShapeOf(g.x()));
}

// For the ops that multiply a gradient (input 0) by a function of input 1 with this derivative.
Val SecondOrder(Grad& g, int input, Val (*curvature)(Val point)) {
  return input == 0 ? g.Again({g.dy(), g.x(1)}) : g.dy() * g.x(0) * curvature(g.x(1));
}

}  // namespace

TFC_GRADIENTS(activation, activation) {
  rules.Add("Relu", kOutputs, [](Grad& g, int) { return Op("ReluGrad", {g.dy(), g.y()}); });
  rules.Add("Relu6", kOutputs, [](Grad& g, int) { return Op("Relu6Grad", {g.dy(), g.y()}); });
  rules.Add("Elu", kOutputs, [](Grad& g, int) { return Op("EluGrad", {g.dy(), g.y()}); });
  rules.Add("Selu", kOutputs, [](Grad& g, int) { return Op("SeluGrad", {g.dy(), g.y()}); });
  rules.Add("LeakyRelu", kInputs,
            [](Grad& g, int) { return g.Op("LeakyReluGrad", {g.dy(), g.x()}); });
  rules.Add("Softplus", kInputs, [](Grad& g, int) { return g.dy() * Op("Sigmoid", g.x()); });
  rules.Add("Softsign", kInputs, [](Grad& g, int) { return Op("SoftsignGrad", {g.dy(), g.x()}); });
  rules.Add("Sigmoid", kOutputs,
            [](Grad& g, int) { return Op("SigmoidGrad", {Conj(g.y()), g.dy()}); });
  rules.Add("Tanh", kOutputs, [](Grad& g, int) { return Op("TanhGrad", {Conj(g.y()), g.dy()}); });

  rules.Add("ReluGrad Relu6Grad LeakyReluGrad", kInputs,
            [](Grad& g, int i) { return i == 0 ? g.Again({g.dy(), g.x(1)}) : ZerosLike(g.dy()); });
  rules.Add("EluGrad SeluGrad", kInputs, [](Grad& g, int i) {
    return SecondOrder(g, i, [](Val y) { return Cast(y < 0, y.dtype()); });
  });
  rules.Add("SoftplusGrad", kInputs, [](Grad& g, int i) {
    return SecondOrder(g, i, [](Val x) { return Op("Sigmoid", x) * Op("Sigmoid", -x); });
  });
  rules.Add("SoftsignGrad", kInputs, [](Grad& g, int i) {
    return SecondOrder(
        g, i, [](Val x) { return Op("Sign", x) * -2 / Binary("Pow", Op("Abs", x) + 1, 3); });
  });
  rules.Formula("SigmoidGrad", [](Grad& g) { return Vals{g.x(1) * g.x() * (1 - g.x())}; });
  rules.Formula("TanhGrad", [](Grad& g) { return Vals{g.x(1) * (1 - g.x() * g.x())}; });

  rules.Add("Softmax", kOutputs, [](Grad& g, int) { return SoftmaxBackward(g.y(), g.dy()); });
  rules.Add("LogSoftmax", kOutputs,
            [](Grad& g, int) { return g.dy() - Sum(g.dy(), -1, true) * Op("Exp", g.y()); });
  rules.Broadcasting("SoftmaxCrossEntropyWithLogits", kAll, CrossEntropy);
  rules.Add("SparseSoftmaxCrossEntropyWithLogits", kAll, CrossEntropy);

  rules.Add("BiasAdd BiasAddV1", kShapes,
            [](Grad& g, int i) { return i == 0 ? g.dy() : g.Op("BiasAddGrad", {g.dy()}); });
  rules.Add("BiasAddGrad", kShapes, BiasAddGrad);
}

}  // namespace tfcore
