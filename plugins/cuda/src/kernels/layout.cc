// Ops that fill, repeat, reorder, join and split tensors.
#include "base/registry.h"
#include "kernels/view.h"

namespace tfcore::gpu {
namespace {

void Fill(Context& ctx) {
  const Tensor shape = ctx.Input(0), value = ctx.Input(1);
  TFC_REQUIRE(shape.rank() <= 1, "dims must be a vector, but has shape ", shape.dims);
  TFC_REQUIRE(value.rank() <= 1 && value.size() == 1, "value must be a scalar, not of shape ",
              value.dims);
  Copy(ctx, ctx.Output(0, shape.Ints()), View(value, {}));
}

void ZerosLike(Context& ctx) { FillWithZeros(ctx, ctx.Output(0, ctx.Input(0).dims)); }

void OnesLike(Context& ctx) {
  constexpr uint32_t kOneAsFloat = 0x3f800000;
  const Tensor result = ctx.Output(0, ctx.Input(0).dims);
  FillWithBits(ctx, result, result.type == TF_FLOAT ? kOneAsFloat : 1);
}

void BroadcastTo(Context& ctx) {
  const Tensor x = ctx.Input(0);
  const Dims dims = ctx.Input(1).Vector("shape");
  dims == x.dims ? ctx.SetOutput(0, x) : Copy(ctx, ctx.Output(0, dims), x);
}

void Tile(Context& ctx) {
  const Tensor x = ctx.Input(0);
  const Dims multiples = ctx.Input(1).Vector("multiples");
  TFC_REQUIRE(RankOf(multiples) == x.rank(), "multiples is ", multiples, ", but the shape is ",
              x.dims);
  Dims dims, repeated, single;
  for (int axis = 0; axis < x.rank(); ++axis) {
    TFC_REQUIRE(multiples[axis] >= 0, "multiples must not be negative, but is ", multiples);
    dims.push_back(CheckedMul(multiples[axis], x.dims[axis]));
    repeated = Concatenate(repeated, {multiples[axis], x.dims[axis]});
    single = Concatenate(single, {1, x.dims[axis]});
  }
  Copy(ctx, View(ctx.Output(0, dims), repeated), View(x, single));
}

// Makes the axes count from 0, and refuses repeats.
Dims DistinctAxes(Dims axes, int rank) {
  std::vector<bool> is_taken(rank);
  for (int64_t& axis : axes) {
    axis = NormalizeAxis(axis, rank);
    TFC_REQUIRE(!is_taken[axis], "axis ", axis, " is given twice");
    is_taken[axis] = true;
  }
  return axes;
}

void Transpose(Context& ctx) {
  const Tensor x = ctx.Input(0);
  const Dims order = ctx.Input(1).Vector("perm");
  TFC_REQUIRE(RankOf(order) == x.rank(), "perm is ", order, ", but the shape is ", x.dims);
  const View moved = View(x).Permuted(DistinctAxes(order, x.rank()));
  Copy(ctx, ctx.Output(0, moved.dims), moved);
}

void Reverse(Context& ctx) {
  View x = ctx.Input(0);
  for (const int64_t axis : DistinctAxes(ctx.Input(1).Vector("axis"), x.rank()))
    x = x.Sliced(static_cast<int>(axis), x.dims[axis] - 1, x.dims[axis], -1);
  Copy(ctx, ctx.Output(0, x.dims), x);
}

// Two ops also take their axis as a vector of one.
int AxisIn(const Tensor& given, int rank) {
  return NormalizeAxis(given.dims == Dims{1} ? given.Ints()[0] : given.Int("the axis"), rank);
}

void JoinAlong(Context& ctx, const std::vector<View>& parts, int axis) {
  Dims dims = parts[0].dims;
  dims[axis] = 0;
  for (const View& part : parts) {
    TFC_REQUIRE(part.rank() == RankOf(dims) && Without(part.dims, axis) == Without(dims, axis),
                "cannot join shapes ", parts[0].dims, " and ", part.dims, " along axis ", axis);
    dims[axis] = CheckedAdd(dims[axis], part.dims[axis]);
  }
  const View whole = ctx.Output(0, dims);
  int64_t first = 0;
  for (const View& part : parts) {
    Copy(ctx, whole.Sliced(axis, first, part.dims[axis]), part);
    first += part.dims[axis];
  }
}

void Concat(Context& ctx) {
  const int count = ctx.num_inputs() - 1;
  std::vector<View> parts;
  for (int i = 0; i < count; ++i) parts.emplace_back(ctx.Input(i));
  JoinAlong(ctx, parts, AxisIn(ctx.Input(count), parts[0].rank()));
}

struct Pack {
  explicit Pack(Attrs attrs) : given_axis(attrs.Int("axis")) {}

  void operator()(Context& ctx) const {
    const Dims each = ctx.Input(0).dims;
    const int axis = NormalizeAxis(given_axis, RankOf(each) + 1);
    Dims dims = each;
    dims.insert(dims.begin() + axis, 1);
    std::vector<View> parts;
    for (int i = 0; i < ctx.num_inputs(); ++i) {
      const Tensor part = ctx.Input(i);
      TFC_REQUIRE(part.dims == each, "cannot stack shapes ", each, " and ", part.dims);
      parts.emplace_back(part, dims);
    }
    JoinAlong(ctx, parts, axis);
  }

  int64_t given_axis;
};

void SplitAlong(Context& ctx, const View& whole, int axis, const Dims& sizes, bool drops_axis) {
  int64_t first = 0;
  for (int i = 0; i < RankOf(sizes); first += sizes[i++]) {
    const View part = whole.Sliced(axis, first, sizes[i]);
    Copy(ctx, View(ctx.Output(i, drops_axis ? Without(part.dims, axis) : part.dims), part.dims),
         part);
  }
}

struct Unpack {
  explicit Unpack(Attrs attrs) : given_axis(attrs.Int("axis")) {}

  void operator()(Context& ctx) const {
    const Tensor x = ctx.Input(0);
    const int axis = NormalizeAxis(given_axis, x.rank());
    TFC_REQUIRE(x.dims[axis] == ctx.num_outputs(), "axis ", axis, " of shape ", x.dims,
                " does not have ", ctx.num_outputs(), " items");
    SplitAlong(ctx, x, axis, Dims(ctx.num_outputs(), 1), true);
  }

  int64_t given_axis;
};

void Split(Context& ctx) {
  const Tensor x = ctx.Input(1);
  const int axis = NormalizeAxis(ctx.Input(0).Int("the axis"), x.rank());
  const int count = ctx.num_outputs();
  TFC_REQUIRE(x.dims[axis] % count == 0, "axis ", axis, " of shape ", x.dims,
              " does not divide into ", count, " parts");
  SplitAlong(ctx, x, axis, Dims(count, x.dims[axis] / count), false);
}

void SplitV(Context& ctx) {
  const Tensor x = ctx.Input(0);
  const int axis = AxisIn(ctx.Input(2), x.rank());
  const Dims given = ctx.Input(1).Vector("size_splits");
  Dims sizes = given;
  int64_t rest = x.dims[axis], *open = nullptr;
  bool fits = RankOf(sizes) == ctx.num_outputs();
  for (int64_t& size : sizes) {
    if (size == -1 && !open) {
      open = &size;
    } else {
      fits = fits && size >= 0 && size <= rest;
      if (fits) rest -= size;
    }
  }
  TFC_REQUIRE(fits && (open || rest == 0), "the sizes ", given, " do not split axis ", axis,
              " of shape ", x.dims, " into ", ctx.num_outputs(), " parts");
  if (open) *open = rest;
  SplitAlong(ctx, x, axis, sizes, false);
}

}  // namespace

void RegisterLayoutKernels() {
  Register<Fill>("Fill", {{"T", kMovable}}, {"dims"});
  Register<ZerosLike>("ZerosLike", {{"T", kMovable}});
  Register<OnesLike>("OnesLike", {{"T", {TF_FLOAT, TF_INT64, TF_BOOL}}});
  Register<BroadcastTo>("BroadcastTo", {{"T", kMovable}}, {"shape"});
  Register<Tile>("Tile", {{"T", kMovable}}, {"multiples"});
  Register<Transpose>("Transpose", {{"T", kMovable}}, {"perm"});
  Register<Reverse>("ReverseV2", {{"T", kMovable}}, {"axis"});
  Register<Concat>("ConcatV2", {{"T", kMovable}}, {"axis"});
  Register<Pack>("Pack", {{"T", kMovable}});
  Register<Unpack>("Unpack", {{"T", kMovable}});
  Register<Split>("Split", {{"T", kMovable}}, {"split_dim"});
  Register<SplitV>("SplitV", {{"T", kMovable}}, {"size_splits", "split_dim"});
}

}  // namespace tfcore::gpu
