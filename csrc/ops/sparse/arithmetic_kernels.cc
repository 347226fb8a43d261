// Sums and products of sparse tensors.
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
}

}  // namespace tfcore
