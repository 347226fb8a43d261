// Recurrent cells whose gates share one weight matrix: its rows meet the input and then the state.
#include "core/op_registry.h"

namespace tfcore {
namespace {

Shape Argument(const ShapeContext& context, int input, int rank) {
  return WithRank(context.input(input), rank, context.node().InputArg(input).name.c_str());
}

void Expect(const ShapeContext& context, int input, const Shape& shape) {
  TFC_REQUIRE(context.input(input).IsCompatibleWith(shape), context.node().InputArg(input).name,
              " must have shape ", shape, ", but has shape ", context.input(input));
}

// Over a sequence, the first input is its length, and x has a leading axis of time.
void LstmShape(ShapeContext& context, bool is_sequence) {
  const int first = is_sequence ? 1 : 0;
  const Shape x = Argument(context, first, 2 + first);
  const Shape state = Merge(Argument(context, first + 1, 2), Argument(context, first + 2, 2),
                            "the shapes of cs_prev and h_prev");
  const int64_t batch = MergeDims(x.dim(-2), state[0], "the batch sizes of x and the state");
  int64_t cells = state[1];
  const int64_t gates = Argument(context, first + 7, 1)[0];
  if (cells == kUnknownDim && gates != kUnknownDim) cells = gates / 4;
  Expect(context, first + 3, {AddDims(x.dim(-1), cells), MulDims(cells, 4)});
  const bool sized = is_sequence || context.attrs().GetBool("use_peephole");
  for (int i = 4; i < 7; ++i) Expect(context, first + i, {sized ? cells : kUnknownDim});
  Expect(context, first + 7, {MulDims(cells, 4)});
  for (Shape& output : context.outputs()) output = x.Slice(0, first).Append({batch, cells});
}

void CellShape(ShapeContext& context) { LstmShape(context, false); }

void SequenceShape(ShapeContext& context) {
  Argument(context, 0, 0);
  LstmShape(context, true);
}

void GruShape(ShapeContext& context) {
  const Shape x = Argument(context, 0, 2), state = Argument(context, 1, 2);
  const int64_t batch = MergeDims(x[0], state[0], "the batch sizes of x and h_prev");
  const int64_t cells = state[1];
  Expect(context, 2, {AddDims(x[1], cells), MulDims(cells, 2)});
  Expect(context, 3, {AddDims(x[1], cells), cells});
  Expect(context, 4, {MulDims(cells, 2)});
  Expect(context, 5, {cells});
  for (Shape& output : context.outputs()) output = {batch, cells};
}

// A gradient op takes the forward op's inputs, and from `first` on tensors shaped like its outputs.
Shape CheckSaved(ShapeContext& context, ShapeFunction forward, int first) {
  forward(context);
  Shape shape = context.outputs()[0];
  for (int i = first; i < context.num_inputs(); ++i) {
    shape = Merge(shape, context.input(i), "the shapes of the saved outputs and their gradients");
  }
  return shape;
}

void CellGradientShape(ShapeContext& c) {
  const Shape state = CheckSaved(c, CellShape, 8), peephole = {state[1]};
  for (int i = 4; i < 7; ++i) Expect(c, i, peephole);
  c.outputs() = {state, {state[0], MulDims(state[1], 4)}, peephole, peephole, peephole};
}

void SequenceGradientShape(ShapeContext& c) {
  CheckSaved(c, SequenceShape, 9);
  constexpr int kRanks[] = {3, 2, 2, 2, 1, 1, 1, 1};
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, Argument(c, i + 1, kRanks[i]));
}

void GruGradientShape(ShapeContext& c) {
  const Shape state = CheckSaved(c, GruShape, 6);
  c.outputs() = {{state[0], c.input(0).dim(1)}, state, state, {state[0], MulDims(state[1], 2)}};
}

using Names = std::initializer_list<const char*>;

OpBuilder& WithArguments(OpBuilder& op, Names inputs, Names outputs = {}) {
  for (const char* name : inputs) op.In(StrCat(name, ": T"));
  for (const char* name : outputs) op.Out(StrCat(name, ": T"));
  return op;
}

OpBuilder& WithLstmInputs(OpBuilder& op) {
  return WithArguments(op, {"x", "cs_prev", "h_prev", "w", "wci", "wcf", "wco", "b"});
}

void FinishLstm(OpBuilder& op, const char* cell_clip, ShapeFunction shape) {
  WithArguments(WithLstmInputs(op), {}, {"i", "cs", "f", "o", "ci", "co", "h"});
  op.Attr(cell_clip).Attr("use_peephole: bool = false").Attr("T: {half, float}").ShapeFn(shape);
}

}  // namespace

TFC_OPS(rnn, rnn) {
  constexpr char kForgetBias[] = "forget_bias: float = 1";
  constexpr char kLength[] = "seq_len_max: int64";
  FinishLstm(ops.Add("LSTMBlockCell").Attr(kForgetBias), "cell_clip: float = 3", CellShape);
  FinishLstm(ops.Add("BlockLSTM").In(kLength).Attr(kForgetBias), "cell_clip: float = 3",
             SequenceShape);
  FinishLstm(ops.Add("BlockLSTMV2").In(kLength), "cell_clip: float = 0", SequenceShape);
  const Names gru_inputs = {"x", "h_prev", "w_ru", "w_c", "b_ru", "b_c"};
  WithArguments(ops.Add("GRUBlockCell"), gru_inputs, {"r", "u", "c", "h"})
      .Attr("T: {float}")
      .ShapeFn(GruShape);

  WithArguments(WithLstmInputs(ops.Add("LSTMBlockCellGrad")),
                {"i", "cs", "f", "o", "ci", "co", "cs_grad", "h_grad"},
                {"cs_prev_grad", "dicfo", "wci_grad", "wcf_grad", "wco_grad"})
      .Attr("use_peephole: bool")
      .Attr("T: {half, float}")
      .ShapeFn(CellGradientShape);
  for (const char* name : {"BlockLSTMGrad", "BlockLSTMGradV2"}) {
    WithArguments(WithLstmInputs(ops.Add(name).In(kLength)),
                  {"i", "cs", "f", "o", "ci", "co", "h", "cs_grad", "h_grad"},
                  {"x_grad", "cs_prev_grad", "h_prev_grad", "w_grad", "wci_grad", "wcf_grad",
                   "wco_grad", "b_grad"})
        .Attr("use_peephole: bool")
        .Attr("T: {half, float}")
        .ShapeFn(SequenceGradientShape);
  }
  WithArguments(WithArguments(ops.Add("GRUBlockCellGrad"), gru_inputs), {"r", "u", "c", "d_h"},
                {"d_x", "d_h_prev", "d_c_bar", "d_r_bar_u_bar"})
      .Attr("T: {float}")
      .ShapeFn(GruGradientShape);
}

}  // namespace tfcore
