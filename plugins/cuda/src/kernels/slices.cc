// Ops that take a regular part of a tensor, or put a tensor into such a part of a larger one.
#include "base/registry.h"
#include "kernels/view.h"
#include "scalar/axes.h"

namespace tfcore::gpu {
namespace {

void Slice(Context& ctx) {
  const Tensor x = ctx.Input(0);
  const Dims begin = ctx.Input(1).Vector("begin"), given = ctx.Input(2).Vector("size");
  Dims sizes = given;
  bool fits = RankOf(begin) == x.rank() && RankOf(sizes) == x.rank();
  for (int axis = 0; fits && axis < x.rank(); ++axis) {
    fits = begin[axis] >= 0 && begin[axis] <= x.dims[axis];
    if (fits && sizes[axis] == -1) sizes[axis] = x.dims[axis] - begin[axis];
    fits = fits && sizes[axis] >= 0 && sizes[axis] <= x.dims[axis] - begin[axis];
  }
  TFC_REQUIRE(fits, "a slice of size ", given, " at ", begin, " does not fit in shape ", x.dims);
  sizes == x.dims ? ctx.SetOutput(0, x)
                  : Copy(ctx, ctx.Output(0, sizes), View(x).Box(begin, sizes));
}

void Pad(Context& ctx) {
  const Tensor x = ctx.Input(0), amounts = ctx.Input(1);
  TFC_REQUIRE((amounts.dims == Dims{x.rank(), 2}), "paddings must have two columns and a row for ",
              "each axis of shape ", x.dims, ", but has shape ", amounts.dims);
  const Dims pairs = amounts.Ints();
  Dims dims, before;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const int64_t front = pairs[2 * axis], back = pairs[2 * axis + 1];
    TFC_REQUIRE(front >= 0 && back >= 0, "paddings must not be negative, but is ", pairs);
    before.push_back(front);
    dims.push_back(CheckedAdd(CheckedAdd(front, back), x.dims[axis]));
  }
  const Tensor y = ctx.Output(0, dims);
  if (ctx.num_inputs() == 3) {
    Copy(ctx, y, ctx.Input(2).WithRank(0, "constant_values"));
  } else {
    FillWithZeros(ctx, y);
  }
  Copy(ctx, View(y).Box(before, x.dims), x);
}

// StridedSlice, and its gradient, which has a fifth input.
class StridedSlice {
 public:
  explicit StridedSlice(Attrs attrs)
      : open_begin_(attrs.Int("begin_mask")),
        open_end_(attrs.Int("end_mask")),
        ellipsis_(attrs.Int("ellipsis_mask")),
        new_axis_(attrs.Int("new_axis_mask")),
        shrink_(attrs.Int("shrink_axis_mask")) {
    TFC_REQUIRE((ellipsis_ & (ellipsis_ - 1)) == 0, "a slice has at most one ellipsis");
  }

  void operator()(Context& ctx) const {
    if (ctx.num_inputs() == 4) {
      const View part = Select(ctx, ctx.Input(0));
      return Copy(ctx, ctx.Output(0, part.dims), part);
    }
    const Tensor dy = ctx.Input(4);
    const View part = Select(ctx, FillWithZeros(ctx, ctx.Output(0, ctx.Input(0).Vector("shape"))));
    TFC_REQUIRE(dy.dims == part.dims, "dy has shape ", dy.dims, ", but the slice has ", part.dims);
    Copy(ctx, part, dy);
  }

 private:
  static bool Bit(uint64_t mask, int item) { return (mask >> item & 1) != 0; }

  View Select(Context& ctx, View view) const {
    const Dims begin = ctx.Input(1).Vector("begin"), end = ctx.Input(2).Vector("end"),
               steps = ctx.Input(3).Vector("strides");
    const int items = RankOf(begin);
    TFC_REQUIRE(RankOf(end) == items && RankOf(steps) == items && items < 32,
                "begin, end and strides must have one length, below 32");
    int skipped = view.rank();
    for (int item = 0; item < items; ++item) skipped -= Bit(ellipsis_ | new_axis_, item) ? 0 : 1;
    TFC_REQUIRE(skipped >= 0, "the slice indexes more axes than shape ", view.dims, " has");
    for (int item = 0, axis = 0; item < items; ++item) {
      if (Bit(ellipsis_, item)) {
        axis += skipped;
      } else if (Bit(new_axis_, item)) {
        view.dims.insert(view.dims.begin() + axis, 1);
        view.strides.insert(view.strides.begin() + axis++, 0);
      } else if (Bit(shrink_, item)) {
        const int64_t dim = view.dims[axis], index = begin[item];
        TFC_REQUIRE(steps[item] > 0, "strides[", item, "] must be positive for a single index");
        TFC_REQUIRE(index >= -dim && index < dim, "index ", index,
                    " is out of bounds for an axis of size ", dim);
        view = view.Sliced(axis, index < 0 ? index + dim : index, 1);
        view.dims = Without(view.dims, axis);
        view.strides = Without(view.strides, axis);
      } else {
        TFC_REQUIRE(steps[item] != 0, "strides[", item, "] must not be zero");
        SliceAxis slice{view.dims[axis], steps[item]};
        slice.Select(Bit(open_begin_, item) ? slice.Start() : slice.Bound(begin[item]),
                     Bit(open_end_, item) ? slice.Stop() : slice.Bound(end[item]));
        view = view.Sliced(axis++, slice.first, slice.count, slice.step);
      }
    }
    return view;
  }

  uint64_t open_begin_, open_end_, ellipsis_, new_axis_, shrink_;  // a bit for each item
};

}  // namespace

void RegisterSliceKernels() {
  Register<Slice>("Slice", {{"T", kMovable}}, {"begin", "size"});
  for (const char* op : {"Pad", "PadV2"}) Register<Pad>(op, {{"T", kMovable}}, {"paddings"});
  Register<StridedSlice>("StridedSlice", {{"T", kMovable}}, {"begin", "end", "strides"});
  Register<StridedSlice>("StridedSliceGrad", {{"T", kFloat}}, {"shape", "begin", "end", "strides"});
}

}  // namespace tfcore::gpu
