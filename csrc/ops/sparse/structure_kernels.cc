// Ops that move a sparse tensor's entries, whatever their dtype.
#include <algorithm>

#include "core/convert.h"
#include "ops/common/concat.h"
#include "ops/common/elements.h"
#include "ops/common/gather.h"
#include "ops/common/scatter.h"
#include "ops/sparse/sparse_tensor.h"

namespace tfcore {
namespace {

using sparse::SparseTensor;

void SparseToDense(KernelContext& ctx) {
  ctx.InferShapes();
  const Tensor& indices = ctx.input(0);
  const Shape shape = ctx.input(1).ToShape("output_shape");
  const int64_t count = indices.rank() == 0 ? 1 : indices.dim(0);
  const SparseTensor input{Convert(indices, DType::kInt64).Reshaped({count, shape.rank()}),
                           ctx.input(2), shape};
  if (ctx.attrs().GetBool("validate_indices")) input.CheckOrder();
  ctx.set_output(0, Filled(ctx.input(3), shape));
  ScatterRows(ScatterMode::kAssign, ctx.output(0), input.Positions(), 1, input.values);
}

Shape ResolveNewShape(const Shape& from, const Tensor& sizes) {
  Shape to(sizes.span<int64_t>());
  const int64_t* open = std::find(to.begin(), to.end(), -1);
  const int axis = static_cast<int>(open - to.begin());
  if (open != to.end()) to[axis] = 1;
  TFC_REQUIRE(std::all_of(to.begin(), to.end(), [](int64_t size) { return size >= 0; }),
              "new_shape is [", StrJoin(sizes.span<int64_t>()),
              "]: one size may be -1, and no other may be negative");
  if (open != to.end()) {
    TFC_REQUIRE(to.num_elements() > 0, "new_shape cannot hold both a -1 and a 0");
    to[axis] = from.num_elements() / to.num_elements();
  }
  TFC_REQUIRE(to.num_elements() == from.num_elements(), "cannot reshape ", from, " to [",
              StrJoin(sizes.span<int64_t>()), "]");
  return to;
}

void SparseReshape(KernelContext& ctx) {
  const Shape indices_shape = ctx.InferShapes()[0];
  const SparseTensor input{ctx.input(0), {}, ctx.input(1).ToShape("input_shape")};
  const Shape shape = ResolveNewShape(input.shape, ctx.input(2));
  ctx.set_output(1, Tensor::FromInts(DType::kInt64, shape.dims()));
  if (shape == input.shape) return ctx.set_output(0, input.indices);
  int64_t* index = ctx.Allocate(0, indices_shape).data<int64_t>();
  for (int64_t position : input.Positions()) {
    for (int axis = shape.rank() - 1; axis >= 0; position /= shape[axis--]) {
      index[axis] = position % shape[axis];
    }
    index += shape.rank();
  }
}

void SparseFillEmptyRows(KernelContext& ctx) {
  ctx.InferShapes();
  const Tensor& indices = ctx.input(0);
  const int64_t count = indices.dim(0);
  const int64_t rank = indices.dim(1);
  const int64_t rows = IntAt(ctx.input(2), 0);
  bool* is_empty = ctx.Allocate(2, {rows}).data<bool>();
  const auto row_of = [&](int64_t entry) { return indices.data<int64_t>()[entry * rank]; };

  // A counting sort by row. `next` holds first each row's size, then its next free place.
  std::vector<int64_t> next(rows);
  for (int64_t i = 0; i < count; ++i) {
    TFC_REQUIRE(row_of(i) >= 0 && row_of(i) < rows, "indices[", i, "] has row ", row_of(i),
                ", which is not in [0, ", rows, ")");
    ++next[row_of(i)];
  }
  int64_t total = 0;
  for (int64_t row = 0; row < rows; ++row) {
    is_empty[row] = next[row] == 0;
    total += std::max<int64_t>(std::exchange(next[row], total), 1);
  }
  std::vector<int64_t> sources(total, count);  // entry `count` is the default
  int64_t* places = ctx.Allocate(3, {count}).data<int64_t>();
  for (int64_t i = 0; i < count; ++i) {
    places[i] = next[row_of(i)]++;
    sources[places[i]] = i;
  }

  const Tensor all_indices[] = {indices, Tensor::Zeros(DType::kInt64, {1, rank})};
  const Tensor all_values[] = {ctx.input(1), ctx.input(3).Reshaped({1})};
  ctx.set_output(0, Take(ConcatTensors(all_indices), 0, sources));
  ctx.set_output(1, Take(ConcatTensors(all_values), 0, sources));
  for (int64_t row = 0; row < rows; ++row) {
    if (is_empty[row]) ctx.output(0).data<int64_t>()[next[row] * rank] = row;
  }
}

void SparseReorder(KernelContext& ctx) {
  ctx.InferShapes();
  const SparseTensor sorted = SparseTensor::FromInputs(ctx, 0).Sorted();
  ctx.set_output(0, sorted.indices);
  ctx.set_output(1, sorted.values);
}

void Shift(SparseTensor& tensor, int axis, int64_t offset) {
  if (offset == 0) return;
  tensor.indices = Exclusive(std::move(tensor.indices));
  int64_t* coordinates = tensor.indices.data<int64_t>();
  for (int64_t i = 0; i < tensor.size(); ++i) coordinates[i * tensor.rank() + axis] += offset;
}

void SparseConcat(KernelContext& ctx) {
  ctx.InferShapes();
  const int count = ctx.num_inputs() / 3;
  Shape shape = SparseTensor::FromInputs(ctx, 0, count).shape;
  const int axis = NormalizeAxis(ctx.attrs().GetInt("concat_dim"), shape.rank(), "concat_dim");
  shape[axis] = 0;
  std::vector<Tensor> indices(count);
  std::vector<Tensor> values(count);
  for (int i = 0; i < count; ++i) {
    SparseTensor part = SparseTensor::FromInputs(ctx, i, count);
    TFC_REQUIRE(Shape(part.shape).Erase(axis) == Shape(shape).Erase(axis), "part ", i,
                " has shape ", part.shape, ", which differs from the others outside axis ", axis);
    Shift(part, axis, shape[axis]);
    shape[axis] = CheckedAdd(shape[axis], part.shape[axis]);
    indices[i] = part.indices;
    values[i] = part.values;
  }
  SparseTensor{ConcatTensors(indices), ConcatTensors(values), shape}.Sorted().SetOutputs(ctx, 0);
}

// The part of the tensor in a box, which may reach beyond it.
SparseTensor Crop(const SparseTensor& input, const Shape& start, const Shape& size) {
  std::vector<int64_t> inside;
  for (int64_t i = 0; i < input.size(); ++i) {
    const std::span<const int64_t> index = input.index(i);
    int axis = 0;
    while (axis < input.rank() && index[axis] >= start[axis] &&
           index[axis] - start[axis] < size[axis]) {
      ++axis;
    }
    if (axis == input.rank()) inside.push_back(i);
  }
  SparseTensor result = input.Select(inside);
  for (int axis = 0; axis < input.rank(); ++axis) {
    Shift(result, axis, -start[axis]);
    result.shape[axis] = std::clamp<int64_t>(input.shape[axis] - start[axis], 0, size[axis]);
  }
  return result;
}

void SparseSlice(KernelContext& ctx) {
  ctx.InferShapes();
  Crop(SparseTensor::FromInputs(ctx, 0), ctx.input(3).ToShape("start"),
       ctx.input(4).ToShape("size"))
      .SetOutputs(ctx, 0);
}

// The first parts are one longer, if the size does not divide evenly.
void SparseSplit(KernelContext& ctx) {
  ctx.InferShapes();
  const SparseTensor input = SparseTensor::FromInputs(ctx, 1);
  const int axis = NormalizeAxis(ctx.input(0).ToInt(), input.rank(), "split_dim");
  const int count = ctx.num_outputs() / 3;
  const int64_t length = input.shape[axis];
  TFC_REQUIRE(count <= length, "cannot split a size of ", length, " into ", count, " parts");
  input.Positions();
  Shape start = Shape::OfRank(input.rank(), 0);
  Shape size = input.shape;
  for (int i = 0; i < count; ++i, start[axis] += size[axis]) {
    size[axis] = length / count + (i < length % count ? 1 : 0);
    Crop(input, start, size).SetOutputs(ctx, i, count);
  }
}

}  // namespace

TFC_KERNELS(sparse, structure) {
  TFC_KERNEL(SparseToDense, SparseToDense);
  TFC_KERNEL(SparseReshape, SparseReshape);
  TFC_KERNEL(SparseFillEmptyRows, SparseFillEmptyRows);
  TFC_KERNEL(SparseReorder, SparseReorder);
  TFC_KERNEL(SparseConcat, SparseConcat);
  TFC_KERNEL(SparseSlice, SparseSlice);
  TFC_KERNEL(SparseSplit, SparseSplit);
}

}  // namespace tfcore
