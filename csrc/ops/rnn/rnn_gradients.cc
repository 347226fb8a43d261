#include "autodiff/gradient.h"

namespace tfcore {
namespace {

Val Sigmoid(Val x) { return Op("Sigmoid", x); }

Val Layer(Val x, Val state, Val weights, Val bias) {
  return MatMul(Concat({x, state}, 1), weights) + bias;
}

Val SplitGates(Val gates, int count) {
  return Op("Split", {Int(1), gates}, {{"num_split", count}});
}

enum LstmOutput : uint8_t { kCell = 1, kHidden = 6, kNumLstmOutputs = 7 };

// The last five inputs are the weights, the three peepholes and the bias.
Vals LstmStep(Grad& g, Val x, Val previous, Val hidden) {
  const bool is_v2 = g.Is("BlockLSTMV2");
  const Val gates = SplitGates(Layer(x, hidden, g.x(-5), g.x(-1)), 4);
  const auto gate = [&](Val sum, int peephole, Val cell) {
    return Sigmoid(g.flag("use_peephole") ? sum + cell * g.x(peephole) : sum);
  };
  const Val input = gate(gates[0], -4, previous);
  const Val forget =
      gate(is_v2 ? gates[1] : gates[2] + g.attrs().GetFloat("forget_bias"), -3, previous);
  const Val candidate = Op("Tanh", gates[is_v2 ? 2 : 1]);
  Val cell = candidate * input + previous * forget;
  if (const double clip = g.attrs().GetFloat("cell_clip"); clip > 0) {
    cell = Binary("Maximum", Binary("Minimum", cell, clip), -clip);
  }
  const Val output = gate(gates[3], -2, cell), squashed = Op("Tanh", cell);
  return {input, cell, forget, output, candidate, squashed, squashed * output};
}

Vals LstmSequence(Grad& g) {
  const auto length = static_cast<int>(g.x(1).shape().dim(0));
  TFC_REQUIRE(length >= 0, "the number of steps of ", g.node().op->name, " must be known");
  if (length == 0) return {};
  const Val inputs = Op("Unpack", {g.x(1)}, {{"num", length}});
  std::vector<Vals> histories(kNumLstmOutputs);
  Val cell = g.x(2), hidden = g.x(3);
  for (int time = 0; time < length; ++time) {
    const Vals step = LstmStep(g, inputs[time], cell, hidden);
    for (int i = 0; i < kNumLstmOutputs; ++i) histories[i].push_back(step[i]);
    cell = step[kCell];
    hidden = step[kHidden];
  }
  const Val is_run = Reshape(Iota(length) < Cast(g.x(), DType::kInt32), Ints({-1, 1, 1}));
  Vals outputs;
  for (int i = 0; i < kNumLstmOutputs; ++i) {
    outputs.push_back(g.has_dy(i) ? Where(is_run, Op("Pack", histories[i]), 0) : Val());
  }
  return outputs;
}

// Unrolling gives every order and every output's gradient, but needs the number of steps.
void BlockLstm(Grad& g) {
  bool fits_kernel = g.x(1).shape().dim(0) < 0;
  for (int i = 0; i < kNumLstmOutputs; ++i) {
    fits_kernel = fits_kernel && (i == kCell || i == kHidden || !g.has_dy(i));
  }
  if (!fits_kernel) return g.Through(&LstmSequence);
  Vals inputs;
  for (int i = 0; i < g.num_inputs(); ++i) inputs.push_back(g.x(i));
  for (int i = 0; i < kNumLstmOutputs; ++i) inputs.push_back(g.y(i));
  inputs.insert(inputs.end(), {g.dy(kCell), g.dy(kHidden)});
  const Val found =
      Op(g.Is("BlockLSTM") ? "BlockLSTMGrad" : "BlockLSTMGradV2", inputs, {}, &g.attrs());
  for (int i = 1; i < g.num_inputs(); ++i) g.set(i, found[i - 1]);
}

Vals GruCell(Grad& g) {
  const Val gates = SplitGates(Sigmoid(Layer(g.x(), g.x(1), g.x(2), g.x(4))), 2);
  const Val candidate = Op("Tanh", Layer(g.x(), g.x(1) * gates[0], g.x(3), g.x(5)));
  return {gates[0], gates[1], candidate, gates[1] * (g.x(1) - candidate) + candidate};
}

}  // namespace

TFC_GRADIENTS(rnn, rnn) {
  rules.Formula("LSTMBlockCell", [](Grad& g) { return LstmStep(g, g.x(), g.x(1), g.x(2)); });
  rules.Add("BlockLSTM BlockLSTMV2", kAll, BlockLstm);
  rules.Formula("GRUBlockCell", GruCell);
  rules.Refuse("BlockLSTMGrad BlockLSTMGradV2 LSTMBlockCellGrad GRUBlockCellGrad",
               "The op that it is the gradient of can be differentiated to any order.");
}

}  // namespace tfcore
