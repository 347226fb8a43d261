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

void FinishLstm(OpBuilder& op, const char* cell_clip, ShapeFunction shape) {
  for (const char* name : {"x", "cs_prev", "h_prev", "w", "wci", "wcf", "wco", "b"}) {
    op.In(StrCat(name, ": T"));
  }
  for (const char* name : {"i", "cs", "f", "o", "ci", "co", "h"}) op.Out(StrCat(name, ": T"));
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
  ops.Add("GRUBlockCell")
      .In("x: T")
      .In("h_prev: T")
      .In("w_ru: T")
      .In("w_c: T")
      .In("b_ru: T")
      .In("b_c: T")
      .Out("r: T")
      .Out("u: T")
      .Out("c: T")
      .Out("h: T")
      .Attr("T: {float}")
      .ShapeFn(GruShape);
}

}  // namespace tfcore
