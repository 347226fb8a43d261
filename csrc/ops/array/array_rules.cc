#include "ops/array/array_rules.h"

#include "ops/common/elements.h"

namespace tfcore::array {

int64_t OnlyInt(const Tensor& tensor, const char* what) {
  TFC_REQUIRE(tensor.size() == 1, what, " must be a single number, but has shape ", tensor.shape());
  return IntAt(tensor, 0);
}

std::optional<int64_t> KnownInt(const ShapeContext& context, int index, const char* what) {
  WithRank(context.input(index), 0, what);
  const Tensor* value = context.value(index);
  return value ? std::optional(IntAt(*value, 0)) : std::nullopt;
}

Shape WithRankFrom(const Shape& input, const Shape& lengths, const char* what) {
  const int64_t rank = lengths.dim(0);
  if (rank == kUnknownDim) return input;
  if (!input.has_rank()) return Shape::OfRank(rank);
  TFC_REQUIRE(rank == input.rank(), what, " has shape ", lengths,
              ", but needs one entry for each axis of shape ", input);
  return input;
}

Shape ReshapedShape(const Shape& input, const Tensor& sizes) {
  TFC_REQUIRE(sizes.rank() <= 1, "shape must be a vector, but has shape ", sizes.shape());
  Shape shape = Shape::OfRank(sizes.size(), 1);
  int open_axis = -1;
  int64_t nonzero_product = 1;
  bool has_zero = false;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const int64_t size = shape[axis] = IntAt(sizes, axis);
    TFC_REQUIRE(size >= 0 || (size == -1 && open_axis < 0), "cannot reshape to [",
                StrJoin(sizes.ToInts()), "]: one size may be -1, and no other may be negative");
    if (size < 0) open_axis = axis;
    if (size > 0) nonzero_product = CheckedMul(nonzero_product, size);
    has_zero = has_zero || size == 0;
  }
  if (open_axis >= 0) {
    // Any size would fit beside a 0. The one chosen keeps the product of the other dimensions.
    int64_t total = 1;
    for (const int64_t dim : input) total = dim == 0 && has_zero ? total : CheckedMul(total, dim);
    shape[open_axis] = total / nonzero_product;
  }
  TFC_REQUIRE(shape.num_elements() == input.num_elements(), "cannot reshape ", input, ", with ",
              input.num_elements(), " elements, to [", StrJoin(sizes.ToInts()), "]");
  return shape;
}

Shape ExpandedShape(Shape input, const Tensor& axis) {
  const int64_t position = OnlyInt(axis, "dim");
  if (input.has_rank()) input.Insert(NormalizeAxis(position, input.rank() + 1, "dim"), 1);
  return input;
}

Shape SqueezedShape(const Shape& input, std::span<const int64_t> axes) {
  if (!input.has_rank() || (axes.empty() && !input.is_fully_known())) return Shape::Unknown();
  Shape shape;
  for (int axis = 0; axis < input.rank(); ++axis) {
    bool drop = axes.empty() && input[axis] == 1;
    for (const int64_t named : axes) drop = NormalizeAxis(named, input.rank()) == axis || drop;
    TFC_REQUIRE(!drop || input[axis] == 1 || input[axis] == kUnknownDim, "cannot squeeze axis ",
                axis, " of shape ", input, ": its size is not 1");
    if (!drop) shape.Append(input[axis]);
  }
  TFC_REQUIRE(input.rank() > 0 || axes.empty(), "a scalar has no axis to squeeze");
  return shape;
}

std::vector<int64_t> SplitSizes(int64_t total, const Tensor& sizes, int count) {
  TFC_REQUIRE(sizes.rank() == 1 && sizes.size() == count, "size_splits must hold ", count,
              " sizes, but has shape ", sizes.shape());
  std::vector<int64_t> result = sizes.ToInts();
  int64_t* open = nullptr;
  int64_t sum = 0;
  for (int64_t& size : result) {
    TFC_REQUIRE(size >= 0 || (size == -1 && !open), "size_splits is [", StrJoin(result),
                "]: one size may be -1, and no other may be negative");
    if (size < 0) open = &size;
    if (size > 0) sum = CheckedAdd(sum, size);
  }
  if (total == kUnknownDim) return result;
  TFC_REQUIRE(open ? sum <= total : sum == total, "size_splits [", StrJoin(result),
              "] do not add up to the axis's size, ", total);
  if (open) *open = total - sum;
  return result;
}

Shape SliceExtent(const Shape& input, const Tensor& begin, const Tensor& size) {
  TFC_REQUIRE(begin.rank() == 1 && begin.size() == input.rank() && size.shape() == begin.shape(),
              "begin and size need one entry for each axis of shape ", input, ", but have shapes ",
              begin.shape(), " and ", size.shape());
  Shape extent = input;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const int64_t from = IntAt(begin, axis);
    const int64_t count = IntAt(size, axis);
    const bool known = input[axis] != kUnknownDim;
    TFC_REQUIRE(from >= 0 && count >= -1 &&
                    (!known || (from <= input[axis] && count <= input[axis] - from)),
                "begin ", from, " and size ", count, " do not fit axis ", axis, " of shape ",
                input);
    extent[axis] = count == -1 && known ? input[axis] - from : count;
  }
  return extent;
}

Band::Band(const Tensor& k) {
  TFC_REQUIRE(k.rank() <= 1 && (k.size() == 1 || k.size() == 2),
              "k must be one number or a pair, but has shape ", k.shape());
  lower = IntAt(k, 0);
  upper = IntAt(k, k.size() - 1);
  TFC_REQUIRE(lower <= upper, "k must be in rising order, but is [", lower, ", ", upper, "]");
}

}  // namespace tfcore::array
