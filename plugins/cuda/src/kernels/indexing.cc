// Ops that look elements up by index, as embeddings do. As on TensorFlow's GPUs, an index out of
// range reads zeros and writes nothing: an error would need a wait for the stream.
#include "base/registry.h"
#include "kernels/launch.h"
#include "kernels/view.h"

namespace tfcore::gpu {
namespace {

template <typename Word>
void GatherWords(Context& ctx, const Tensor& params, const Tensor& given, int batch_rank,
                 int axis) {
  const Dims picked = Part(given.dims, batch_rank), rest = Part(params.dims, axis + 1);
  const Tensor result =
      ctx.Output(0, Concatenate(Part(params.dims, 0, axis), Concatenate(picked, rest)));
  if (result.size() == 0) return;
  const int64_t outer = CountOf(Part(params.dims, batch_rank, axis)), limit = params.dims[axis];
  const int64_t count = CountOf(picked), inner = CountOf(rest);
  TFC_REQUIRE(limit > 0, "cannot gather from the empty axis ", axis, " of shape ", params.dims);
  const Indices indices(given);
  const Word* x = params.data<Word>();
  Word* y = result.data<Word>();
  ForEach(ctx, result.size(), [=] TFC_DEVICE(int64_t i) {
    const int64_t row = i / inner, plane = row / count;
    const int64_t index = indices[plane / outer * count + row % count];
    y[i] = index >= 0 && index < limit ? x[(plane * limit + index) * inner + i % inner] : Word(0);
  });
}

// GatherV2, and ResourceGather, which has no input for the axis.
struct Gather {
  explicit Gather(Attrs attrs) : batch_dims(attrs.Int("batch_dims")) {}

  void operator()(Context& ctx) const {
    const bool has_axis = ctx.num_inputs() == 3;
    const Tensor params = has_axis ? ctx.Input(0) : ctx.Variables(1, ctx.output_type(0))[0];
    const Tensor indices = ctx.Input(1);
    TFC_REQUIRE(batch_dims >= -indices.rank() && batch_dims <= indices.rank(), "batch_dims is ",
                batch_dims, ", but the indices have shape ", indices.dims);
    const int batch_rank = static_cast<int>(batch_dims + (batch_dims < 0 ? indices.rank() : 0));
    const int axis = NormalizeAxis(has_axis ? ctx.Input(2).Int("axis") : batch_rank, params.rank());
    TFC_REQUIRE(batch_rank <= axis, "axis ", axis, " is among the ", batch_rank, " of the batch");
    TFC_REQUIRE(Part(params.dims, 0, batch_rank) == Part(indices.dims, 0, batch_rank), "shapes ",
                params.dims, " and ", indices.dims, " must share their first ", batch_rank,
                " axes");
    TFC_BY_SIZE(params.item_size(), GatherWords, ctx, params, indices, batch_rank, axis);
  }

  int64_t batch_dims;
};

enum class Write { kAdd, kSubtract, kReplace };

// Rows that share an index are written in no fixed order.
void ScatterRows(Context& ctx, Write write, const Tensor& target, const Tensor& given,
                 const Tensor& updates) {
  const int64_t limit = target.dims[0], inner = CountOf(Part(target.dims, 1));
  const bool is_scalar = updates.rank() == 0;
  const Indices indices(given);
  const float* from = updates.data<float>();
  float* to = target.data<float>();
  ForEach(ctx, CheckedMul(given.size(), inner), [=] TFC_DEVICE(int64_t i) {
    const int64_t index = indices[i / inner];
    if (index < 0 || index >= limit) return;
    float* element = to + index * inner + i % inner;
    const float value = from[is_scalar ? 0 : i];
    if (write == Write::kReplace) {
      *element = value;
    } else {
      AddAtomically(element, write == Write::kAdd ? value : -value);
    }
  });
}

template <Write kWrite>
void ScatterIntoVariable(Context& ctx) {
  const Tensor variable = ctx.Variables(1, TF_FLOAT)[0], indices = ctx.Input(1),
               updates = ctx.Input(2);
  TFC_REQUIRE(variable.rank() > 0, "cannot scatter into a scalar");
  TFC_REQUIRE(
      updates.rank() == 0 || updates.dims == Concatenate(indices.dims, Part(variable.dims, 1)),
      "updates of shape ", updates.dims, " do not fit indices of shape ", indices.dims,
      " and a variable of shape ", variable.dims);
  ScatterRows(ctx, kWrite, variable, indices, updates);
}

void UnsortedSegmentSum(Context& ctx) {
  const Tensor data = ctx.Input(0), ids = ctx.Input(1);
  TFC_REQUIRE(Part(data.dims, 0, ids.rank()) == ids.dims, "the data's shape ", data.dims,
              " must start with that of the ids, ", ids.dims);
  const int64_t segments = ctx.Input(2).Int("num_segments");
  const Tensor sums = ctx.Output(0, Concatenate({segments}, Part(data.dims, ids.rank())));
  ScatterRows(ctx, Write::kAdd, FillWithZeros(ctx, sums), ids, data);
}

struct OneHot {
  explicit OneHot(Attrs attrs) : given_axis(attrs.Int("axis")) {}

  void operator()(Context& ctx) const {
    const Tensor given = ctx.Input(0);
    const int64_t depth = ctx.Input(1).Int("depth");
    const float* on = ctx.Input(2).WithRank(0, "on_value").data<float>();
    const float* off = ctx.Input(3).WithRank(0, "off_value").data<float>();
    TFC_REQUIRE(given_axis >= -1, "axis must be -1 or more, but is ", given_axis);
    const int axis = NormalizeAxis(given_axis, given.rank() + 1);
    Dims dims = given.dims;
    dims.insert(dims.begin() + axis, depth);
    const int64_t inner = CountOf(Part(given.dims, axis));
    const Indices indices(given);
    float* y = ctx.Output(0, dims).data<float>();
    ForEach(ctx, CountOf(dims), [=] TFC_DEVICE(int64_t i) {
      const int64_t row = i / inner;
      y[i] = indices[row / depth * inner + i % inner] == row % depth ? *on : *off;
    });
  }

  int64_t given_axis;
};

template <typename Word>
void KeepBand(Context& ctx, const Tensor& input) {
  TFC_REQUIRE(input.rank() >= 2, "the input must be matrices, not of shape ", input.dims);
  const int64_t rows = input.dims[input.rank() - 2], columns = input.dims.back();
  const int64_t below = ctx.Input(1).Int("num_lower");
  const int64_t above = ctx.Input(2).Int("num_upper");
  TFC_REQUIRE(below <= rows && above <= columns, "a band of ", below, " and ", above,
              " diagonals is wider than shape ", input.dims);
  const Word* x = input.data<Word>();
  Word* y = ctx.Output(0, input.dims).data<Word>();
  ForEach(ctx, input.size(), [=] TFC_DEVICE(int64_t i) {
    const int64_t diagonal = i % columns - i / columns % rows;
    y[i] = (below < 0 || -diagonal <= below) && (above < 0 || diagonal <= above) ? x[i] : Word(0);
  });
}

void MatrixBandPart(Context& ctx) {
  const Tensor input = ctx.Input(0);
  TFC_BY_SIZE(input.item_size(), KeepBand, ctx, input);
}

}  // namespace

void RegisterIndexKernels() {
  Register<Gather>("GatherV2", {{"Tparams", kMovable}, {"Tindices", kIndices}}, {"axis"});
  Register<Gather>("ResourceGather", {{"dtype", kMovable}, {"Tindices", kIndices}});
  const Constraints on_floats = {{"dtype", kFloat}, {"Tindices", kIndices}};
  Register<ScatterIntoVariable<Write::kAdd>>("ResourceScatterAdd", on_floats);
  Register<ScatterIntoVariable<Write::kSubtract>>("ResourceScatterSub", on_floats);
  Register<ScatterIntoVariable<Write::kReplace>>("ResourceScatterUpdate", on_floats);
  Register<UnsortedSegmentSum>("UnsortedSegmentSum", {{"T", kFloat}, {"Tindices", kIndices}},
                               {"num_segments"});
  Register<OneHot>("OneHot", {{"T", kFloat}, {"TI", kIndices}}, {"depth"});
  Register<MatrixBandPart>("MatrixBandPart", {{"T", kMovable}}, {"num_lower", "num_upper"});
}

}  // namespace tfcore::gpu
