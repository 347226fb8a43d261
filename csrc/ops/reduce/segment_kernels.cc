#include <algorithm>
#include <cmath>
#include <limits>

#include "core/convert.h"
#include "core/kernel.h"
#include "ops/reduce/segments.h"

namespace tfcore {
namespace {

using enum Reduction;

void RequireBelow(std::span<const int64_t> values, int64_t limit, const char* name) {
  for (size_t i = 0; i < values.size(); ++i) {
    TFC_REQUIRE(values[i] >= 0 && values[i] < limit, name, "[", i, "] is ", values[i],
                ", which is not in [0, ", limit, ")");
  }
}

// Checks that the ids ascend from 0 or more, and returns how many segments they span.
int64_t CountSortedSegments(std::span<const int64_t> ids) {
  if (ids.empty()) return 0;
  TFC_REQUIRE(ids[0] >= 0, "segment_ids must not be negative, but start with ", ids[0]);
  for (size_t i = 1; i < ids.size(); ++i) {
    TFC_REQUIRE(ids[i] >= ids[i - 1], "segment_ids must be sorted, but ", ids[i], " follows ",
                ids[i - 1], " at position ", i);
  }
  return CheckedAdd(ids.back(), 1);
}

// Converting it to an integer dtype saturates.
double LargestFinite(DType dtype) {
  switch (dtype) {
    case DType::kFloat16:
      return 65504;
    case DType::kBFloat16:
      return 0x1.fep127;
    case DType::kFloat32:
      return std::numeric_limits<float>::max();
    default:
      return std::numeric_limits<double>::max();
  }
}

void Sorted(KernelContext& ctx, Reduction reduction) {
  Shape shape = ctx.InferShapes()[0];
  const std::vector<int64_t> ids = ctx.input(1).ToInts();
  shape[0] = CountSortedSegments(ids);
  const double if_empty = reduction == kProd ? 1 : 0;
  ctx.set_output(0, ReduceSegments(reduction, ctx.input(0), {ids}, shape, if_empty));
}

void Unsorted(KernelContext& ctx, Reduction reduction) {
  const Shape shape = ctx.InferShapes()[0];
  const Tensor& data = ctx.input(0);
  double if_empty = reduction == kProd ? 1 : 0;
  if (reduction == kMin) if_empty = LargestFinite(data.dtype());
  if (reduction == kMax) if_empty = -LargestFinite(data.dtype());
  ctx.set_output(0, ReduceSegments(reduction, data, {ctx.input(1).ToInts()}, shape, if_empty));
}

void Sparse(KernelContext& ctx, Reduction reduction) {
  Shape shape = ctx.InferShapes()[0];
  const std::vector<int64_t> rows = ctx.input(1).ToInts(), ids = ctx.input(2).ToInts();
  RequireBelow(rows, ctx.input(0).dim(0), "indices");
  const int64_t spanned = CountSortedSegments(ids);
  if (shape[0] == kUnknownDim) shape[0] = spanned;
  RequireBelow(ids, shape[0], "segment_ids");
  ctx.set_output(0, ReduceSegments(reduction, ctx.input(0), {ids, rows}, shape));
}

// Each segment's gradient, divided as the forward op divided that segment's sum.
Tensor ScaledGradient(Reduction reduction, const Tensor& grad, std::span<const int64_t> ids) {
  if (reduction == kSum || grad.size() == 0) return grad;
  std::vector<int64_t> sizes(grad.dim(0));
  for (const int64_t id : ids) ++sizes[id];
  Tensor scaled = grad.dtype() == DType::kFloat64 ? grad.Clone() : Convert(grad, DType::kFloat64);
  const int64_t width = grad.size() / grad.dim(0);
  for (int64_t segment = 0; segment < grad.dim(0); ++segment) {
    const auto size = static_cast<double>(std::max<int64_t>(sizes[segment], 1));
    const double divisor = reduction == kMean ? size : std::sqrt(size);
    for (double& x : scaled.span<double>().subspan(segment * width, width)) x /= divisor;
  }
  return scaled;
}

// The forward op run backwards: indices name the segments, and segment_ids the rows. With a second
// output, only the rows that `indices` names are made.
void SparseGradient(KernelContext& ctx, Reduction reduction) {
  Shape shape = ctx.InferShapes()[0];
  const Tensor& grad = ctx.input(0);
  std::vector<int64_t> targets = ctx.input(1).ToInts();
  const std::vector<int64_t> ids = ctx.input(2).ToInts();
  RequireBelow(targets, ctx.input(3).ToInt(), "indices");
  RequireBelow(ids, grad.dim(0), "segment_ids");
  if (ctx.num_outputs() == 2) {
    std::vector<int64_t> unique = targets;
    std::sort(unique.begin(), unique.end());
    unique.erase(std::unique(unique.begin(), unique.end()), unique.end());
    for (int64_t& target : targets) {
      target = std::lower_bound(unique.begin(), unique.end(), target) - unique.begin();
    }
    shape[0] = std::ssize(unique);
    ctx.set_output(1, Tensor::FromInts(ctx.output_type(1), unique));
  }
  const Tensor scaled = ScaledGradient(reduction, grad, ids);
  const Tensor sums = ReduceSegments(kSum, scaled, {targets, ids}, shape);
  ctx.set_output(0, Convert(sums, grad.dtype()));
}

template <void (*kKernel)(KernelContext&, Reduction), Reduction kReduction>
void With(KernelContext& ctx) {
  kKernel(ctx, kReduction);
}

}  // namespace

TFC_KERNELS(reduce, segment) {
  TFC_KERNEL(SegmentSum, With<Sorted, kSum>).Types("T", kNumberTypes);
  TFC_KERNEL(SegmentMean, With<Sorted, kMean>).Types("T", kNumberTypes);
  TFC_KERNEL(SegmentProd, With<Sorted, kProd>).Types("T", kNumberTypes);
  TFC_KERNEL(SegmentMin, With<Sorted, kMin>).Types("T", kRealTypes);
  TFC_KERNEL(SegmentMax, With<Sorted, kMax>).Types("T", kRealTypes);

  TFC_KERNEL(UnsortedSegmentSum, With<Unsorted, kSum>).Types("T", kNumberTypes);
  TFC_KERNEL(UnsortedSegmentProd, With<Unsorted, kProd>).Types("T", kNumberTypes);
  TFC_KERNEL(UnsortedSegmentMin, With<Unsorted, kMin>).Types("T", kRealTypes);
  TFC_KERNEL(UnsortedSegmentMax, With<Unsorted, kMax>).Types("T", kRealTypes);

  constexpr TypeSet kFloats = kFloatTypes | kHalfTypes;
  TFC_KERNEL(SparseSegmentSum, With<Sparse, kSum>).Types("T", kRealTypes);
  TFC_KERNEL(SparseSegmentMean, With<Sparse, kMean>).Types("T", kFloats);
  TFC_KERNEL(SparseSegmentSqrtN, With<Sparse, kSumOverSqrtN>).Types("T", kFloats);
  TFC_KERNEL(SparseSegmentSumWithNumSegments, With<Sparse, kSum>).Types("T", kRealTypes);
  TFC_KERNEL(SparseSegmentMeanWithNumSegments, With<Sparse, kMean>).Types("T", kFloats);
  TFC_KERNEL(SparseSegmentSqrtNWithNumSegments, With<Sparse, kSumOverSqrtN>).Types("T", kFloats);
  TFC_KERNEL(SparseSegmentSumGrad, With<SparseGradient, kSum>).Types("T", kFloats);
  TFC_KERNEL(SparseSegmentMeanGrad, With<SparseGradient, kMean>).Types("T", kFloats);
  TFC_KERNEL(SparseSegmentSqrtNGrad, With<SparseGradient, kSumOverSqrtN>).Types("T", kFloats);
  TFC_KERNEL(SparseSegmentSumGradV2, With<SparseGradient, kSum>).Types("T", kFloats);
  TFC_KERNEL(SparseSegmentMeanGradV2, With<SparseGradient, kMean>).Types("T", kFloats);
  TFC_KERNEL(SparseSegmentSqrtNGradV2, With<SparseGradient, kSumOverSqrtN>).Types("T", kFloats);
}

}  // namespace tfcore
