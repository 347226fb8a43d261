// Ops that trade blocks of space for channels or for batch items. Their kernels rely on these
// checks.
#include "core/op_registry.h"
#include "ops/array/array_rules.h"
#include "ops/common/elements.h"

namespace tfcore {
namespace {

int64_t DivideDim(int64_t dim, int64_t block, const char* what) {
  if (dim == kUnknownDim || block == kUnknownDim) return kUnknownDim;
  TFC_REQUIRE(dim % block == 0, what, ", ", dim, ", must be a multiple of ", block);
  return dim / block;
}

template <bool kToDepth>
void DepthShape(ShapeContext& c) {
  const std::string& format = c.attrs().GetString("data_format");
  const int64_t block = c.attrs().GetInt("block_size");
  const int64_t area = CheckedMul(block, block);
  Shape shape = WithRank(c.input(0), format == "NCHW_VECT_C" ? 5 : 4);
  const int height = format == "NHWC" ? 1 : 2;
  for (const int axis : {height, height + 1}) {
    shape[axis] =
        kToDepth ? DivideDim(shape[axis], block, "a spatial size") : MulDims(shape[axis], block);
  }
  int64_t& depth = shape[format == "NHWC" ? 3 : 1];
  depth = kToDepth ? MulDims(depth, area) : DivideDim(depth, area, "the depth");
  c.set_output(0, std::move(shape));
}

// The block sizes, from an input in the N-dimensional ops and from an attribute in the older ones.
Shape BlockShape(const ShapeContext& c) {
  if (c.num_inputs() == 2) return Shape::OfRank(2, c.attrs().GetInt("block_size"));
  WithRank(c.input(1), 1, "block_shape");
  const Shape block = c.value(1) ? c.value(1)->ToShape("block_shape") : c.ValueAsShape(1);
  for (const int64_t size : block) TFC_REQUIRE(size != 0, "block_shape holds a zero: ", block);
  return block;
}

template <bool kToBatch>
void BatchShape(ShapeContext& c) {
  const char* what = kToBatch ? "paddings" : "crops";
  const int margins_index = c.num_inputs() - 1;
  const Shape block = BlockShape(c);
  const Shape pairs = Merge(c.input(margins_index), {block.rank(), 2},
                            "the actual and due shapes of the paddings or crops");
  Shape shape = c.num_inputs() == 2 ? WithRank(c.input(0), 4) : c.input(0);
  if (!shape.has_rank()) return;
  if (pairs[0] == kUnknownDim) return c.set_output(0, Shape::OfRank(shape.rank()));
  TFC_REQUIRE(shape.rank() > pairs[0], "the input needs a batch axis and ", pairs[0],
              " spatial axes, but has shape ", shape);
  const Tensor* margins = c.value(margins_index);
  for (int64_t i = 0; i < pairs[0]; ++i) {
    int64_t& size = shape[i + 1];
    if (!margins) {
      size = kUnknownDim;
      continue;
    }
    const int64_t before = IntAt(*margins, 2 * i);
    const int64_t after = IntAt(*margins, 2 * i + 1);
    TFC_REQUIRE(before >= 0 && after >= 0, what, " must not be negative, but holds ", before,
                " and ", after);
    const int64_t margin = CheckedAdd(before, after);
    if (kToBatch) {
      size = DivideDim(AddDims(size, margin), block.dim(i), "a padded size");
    } else if (size = MulDims(size, block.dim(i)); size != kUnknownDim) {
      TFC_REQUIRE(margin <= size, "cannot crop ", margin, " from a size of ", size);
      size -= margin;
    }
  }
  const int64_t count = block.num_elements();
  shape[0] = kToBatch ? MulDims(shape[0], count) : DivideDim(shape[0], count, "the batch size");
  c.set_output(0, std::move(shape));
}

}  // namespace

TFC_OPS(array, block) {
  constexpr const char* kBlockSize = "block_size: int >= 2";
  const auto add = [&](const char* name) -> OpBuilder& {
    return ops.Add(name).In("input: T").Out("output: T").Attr("T: type");
  };
  constexpr const char* kFormat = "data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC'";
  add("SpaceToDepth").Attr(kBlockSize).Attr(kFormat).ShapeFn(DepthShape<true>);
  add("DepthToSpace").Attr(kBlockSize).Attr(kFormat).ShapeFn(DepthShape<false>);

  constexpr const char* kPaddings = "Tpaddings: {int32, int64} = DT_INT32";
  constexpr const char* kBlockShape = "Tblock_shape: {int32, int64} = DT_INT32";
  add("SpaceToBatch")
      .In("paddings: Tpaddings")
      .Attr(kPaddings)
      .Attr(kBlockSize)
      .ShapeFn(BatchShape<true>);
  add("SpaceToBatchND")
      .In("block_shape: Tblock_shape")
      .In("paddings: Tpaddings")
      .Attr(kBlockShape)
      .Attr(kPaddings)
      .ShapeFn(BatchShape<true>);
  add("BatchToSpace")
      .In("crops: Tidx")
      .Attr(kBlockSize)
      .Attr("Tidx: {int32, int64} = DT_INT32")
      .ShapeFn(BatchShape<false>);
  add("BatchToSpaceND")
      .In("block_shape: Tblock_shape")
      .In("crops: Tcrops")
      .Attr(kBlockShape)
      .Attr("Tcrops: {int32, int64} = DT_INT32")
      .ShapeFn(BatchShape<false>);
}

}  // namespace tfcore
