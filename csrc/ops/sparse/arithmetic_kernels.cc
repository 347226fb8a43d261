// Arithmetic on sparse tensors.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/convert.h"
#include "core/copy.h"
#include "core/dispatch.h"
#include "ops/common/concat.h"
#include "ops/common/elements.h"
#include "ops/common/gather.h"
#include "ops/common/scatter.h"
#include "ops/sparse/sparse_rules.h"
#include "ops/sparse/sparse_tensor.h"

namespace tfcore {
namespace {

using sparse::CompareIndices;
using sparse::SparseTensor;

DType WideType(DType dtype) {
  if (kComplexTypes.Has(dtype)) return DType::kComplex128;
  return kIntegerTypes.Has(dtype) ? dtype : DType::kFloat64;
}

// Combines each run of entries with equal coordinates, and optionally lists those that this made.
SparseTensor Coalesce(const SparseTensor& sorted, ScatterMode mode,
                      std::vector<int64_t>* combined = nullptr) {
  std::vector<int64_t> firsts;
  std::vector<int64_t> targets(sorted.size(), -1);
  for (int64_t i = 0; i < sorted.size(); ++i) {
    if (i == 0 || CompareIndices(sorted.index(i - 1), sorted.index(i)) != 0) {
      firsts.push_back(i);
      continue;
    }
    targets[i] = std::ssize(firsts) - 1;
    if (combined) combined->push_back(targets[i]);
  }
  const DType dtype = sorted.values.dtype();
  const Tensor wide = Convert(sorted.values, WideType(dtype));
  Tensor values = Take(wide, 0, firsts);
  ScatterRows(mode, values, targets, 1, wide);
  return {Take(sorted.indices, 0, firsts), Convert(values, dtype), sorted.shape};
}

// Where both operands have an entry, a sum of magnitude below `thresh` is dropped.
void SparseAdd(KernelContext& ctx) {
  ctx.InferShapes();
  const SparseTensor a = SparseTensor::FromInputs(ctx, 0);
  const SparseTensor b = SparseTensor::FromInputs(ctx, 3);
  TFC_REQUIRE(a.shape == b.shape, "a has shape ", a.shape, ", but b has ", b.shape);
  const Tensor indices[] = {a.indices, b.indices};
  const Tensor values[] = {a.values, b.values};
  const SparseTensor both{ConcatTensors(indices), ConcatTensors(values), a.shape};
  std::vector<int64_t> combined;
  const SparseTensor sum = Coalesce(both.Sorted(), ScatterMode::kAdd, &combined);

  const double threshold = ctx.input(6).ToDouble("thresh");
  const Tensor numbers = Convert(sum.values, DType::kComplex128);
  std::vector<char> is_dropped(sum.size());
  for (const int64_t i : combined) {
    is_dropped[i] = std::abs(numbers.data<Complex128>()[i]) < threshold ? 1 : 0;
  }
  std::vector<int64_t> kept;
  for (int64_t i = 0; i < sum.size(); ++i) {
    if (is_dropped[i] == 0) kept.push_back(i);
  }
  sum.Select(kept).SetOutputs(ctx, 0);
}

void SparseTensorDenseAdd(KernelContext& ctx) {
  ctx.InferShapes();
  const SparseTensor a = SparseTensor::FromInputs(ctx, 0);
  ctx.set_output(0, Exclusive(ctx.TakeInput(3)));
  ScatterRows(ScatterMode::kAdd, ctx.output(0), a.Positions(), 1, a.values);
}

template <ScatterMode kMode>
void SparseReduce(KernelContext& ctx) {
  ctx.InferShapes();
  SparseTensor input = SparseTensor::FromInputs(ctx, 0);
  const auto [shape, sources] =
      sparse::PlanReduction(input.shape, ctx.input(3), ctx.attrs().GetBool("keep_dims"));
  const Tensor padded[] = {input.indices, Tensor::Zeros(DType::kInt64, {input.size(), 1})};
  input = {Take(ConcatTensors(padded, 1), 1, sources.dims()), input.values, shape};
  const SparseTensor result = Coalesce(input.Sorted(), kMode);
  if (ctx.num_outputs() == 3) return result.SetOutputs(ctx, 0);
  ctx.set_output(0, Tensor::Zeros(ctx.output_type(0), shape));
  ScatterRows(ScatterMode::kAssign, ctx.output(0), result.Positions(), 1, result.values);
}

template <typename T>
using Accumulator = std::conditional_t<kIsComplex<T>, Complex128,
                                       std::conditional_t<std::is_integral_v<T>, T, double>>;

template <typename T>
Accumulator<T> Widened(T value, bool conjugate) {
  if constexpr (kIsComplex<T>) return conjugate ? std::conj(value) : value;
  return value;
}

constexpr TypeSet kProductTypes = kFloatTypes | kComplexTypes | DType::kInt32;

void SparseTensorDenseMatMul(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const SparseTensor a = SparseTensor::FromInputs(ctx, 0);
  const bool adjoint_a = ctx.attrs().GetBool("adjoint_a");
  const bool adjoint_b = ctx.attrs().GetBool("adjoint_b");
  const Tensor b = adjoint_b ? Transpose(ctx.input(3), {1, 0}) : ctx.input(3);
  Tensor sums = Tensor::Zeros(WideType(b.dtype()), shape);
  a.Positions();
  const int64_t width = shape[1];
  Dispatch<kProductTypes>(b.dtype(), [&]<typename T>() {
    for (int64_t i = 0; i < a.size(); ++i) {
      const auto factor = Widened(a.values.data<T>()[i], adjoint_a);
      auto* out = sums.data<Accumulator<T>>() + a.index(i)[adjoint_a ? 1 : 0] * width;
      const T* row = b.data<T>() + a.index(i)[adjoint_a ? 0 : 1] * width;
      for (int64_t j = 0; j < width; ++j) out[j] += factor * Widened(row[j], adjoint_b);
    }
  });
  ctx.set_output(0, Convert(sums, b.dtype()));
}

// Only the sparse operand's entries are computed, and the dense one broadcasts to its shape.
template <ScatterMode kMode>
void SparseDenseCwise(KernelContext& ctx) {
  ctx.InferShapes();
  const SparseTensor a = SparseTensor::FromInputs(ctx, 0);
  const Tensor& dense = ctx.input(3);
  TFC_REQUIRE(Broadcast(a.shape, dense.shape()) == a.shape, "dense, of shape ", dense.shape(),
              ", does not broadcast to the sparse shape ", a.shape);
  a.Positions();
  std::vector<int64_t> sources(a.size()), entries(a.size());
  std::iota(entries.begin(), entries.end(), 0);
  for (const int64_t i : entries) {
    const std::span<const int64_t> index = a.index(i).last(dense.rank());
    for (int axis = 0; axis < dense.rank(); ++axis) {
      sources[i] = sources[i] * dense.dim(axis) + (dense.dim(axis) == 1 ? 0 : index[axis]);
    }
  }
  ctx.set_output(0, a.values.Clone());
  ScatterRows(kMode, ctx.output(0), entries, 1, Take(dense.Reshaped({dense.size()}), 0, sources));
}

// An entry that one operand lacks counts as zero there.
template <ScatterMode kMode>
void SparseSparseCwise(KernelContext& ctx) {
  ctx.InferShapes();
  const SparseTensor a = SparseTensor::FromInputs(ctx, 0), b = SparseTensor::FromInputs(ctx, 3);
  TFC_REQUIRE(a.shape == b.shape, "a has shape ", a.shape, ", but b has ", b.shape);
  const Tensor indices[] = {a.indices, b.indices}, values[] = {a.values, b.values};
  const SparseTensor both{ConcatTensors(indices), ConcatTensors(values), a.shape};
  both.Positions();
  std::vector<int64_t> combined;
  SparseTensor result = Coalesce(both.Sorted(), kMode, &combined);
  std::vector<int64_t> alone(result.size());
  std::iota(alone.begin(), alone.end(), 0);
  for (const int64_t i : combined) alone[i] = -1;
  ScatterRows(kMode, result.values, alone, 1, Tensor::Zeros(result.values.dtype(), {}));
  ctx.set_output(0, std::move(result.indices));
  ctx.set_output(1, std::move(result.values));
}

// Over the entries of each innermost row. The result is in row-major order.
void SparseSoftmax(KernelContext& ctx) {
  ctx.InferShapes();
  const SparseTensor input = SparseTensor::FromInputs(ctx, 0).Sorted();
  TFC_REQUIRE(input.rank() >= 2, "the input needs a rank of at least 2, but has shape ",
              input.shape);
  ctx.set_output(0, input.values.Clone());
  auto* values = ctx.output(0).data<double>();
  const auto row_of = [&](int64_t entry) { return input.index(entry).first(input.rank() - 1); };
  for (int64_t begin = 0, end = 0; begin < input.size(); begin = end) {
    while (end < input.size() && CompareIndices(row_of(begin), row_of(end)) == 0) ++end;
    const double largest = *std::max_element(values + begin, values + end);
    double sum = 0;
    for (int64_t i = begin; i < end; ++i) sum += values[i] = std::exp(values[i] - largest);
    for (int64_t i = begin; i < end; ++i) values[i] /= sum;
  }
}

}  // namespace

TFC_KERNELS(sparse, arithmetic) {
  TFC_KERNEL(SparseAdd, SparseAdd).Types("T", kNumberTypes);
  TFC_KERNEL(SparseTensorDenseAdd, SparseTensorDenseAdd).Types("T", kNumberTypes);
  TFC_KERNEL(SparseTensorDenseMatMul, SparseTensorDenseMatMul)
      .Types("T", kProductTypes)
      .ViaFloat32("T");
  TFC_KERNEL(SparseReduceSum, SparseReduce<ScatterMode::kAdd>).Types("T", kNumberTypes);
  TFC_KERNEL(SparseReduceSumSparse, SparseReduce<ScatterMode::kAdd>).Types("T", kNumberTypes);
  TFC_KERNEL(SparseReduceMax, SparseReduce<ScatterMode::kMax>);
  TFC_KERNEL(SparseReduceMaxSparse, SparseReduce<ScatterMode::kMax>);
  TFC_KERNEL(SparseDenseCwiseAdd, SparseDenseCwise<ScatterMode::kAdd>).Types("T", kNumberTypes);
  TFC_KERNEL(SparseDenseCwiseMul, SparseDenseCwise<ScatterMode::kMul>).Types("T", kNumberTypes);
  TFC_KERNEL(SparseDenseCwiseDiv, SparseDenseCwise<ScatterMode::kDiv>).Types("T", kNumberTypes);
  TFC_KERNEL(SparseSparseMaximum, SparseSparseCwise<ScatterMode::kMax>).Types("T", kRealTypes);
  TFC_KERNEL(SparseSparseMinimum, SparseSparseCwise<ScatterMode::kMin>).Types("T", kRealTypes);
  TFC_KERNEL(SparseSoftmax, SparseSoftmax)
      .Types("T", DType::kFloat64)
      .Widen("T", DType::kFloat16 | DType::kFloat32, DType::kFloat64);
}

}  // namespace tfcore
