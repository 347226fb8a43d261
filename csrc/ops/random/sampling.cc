#include "ops/random/sampling.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/half.h"
#include "base/thread_pool.h"
#include "core/convert.h"
#include "ops/common/gather.h"

namespace tfcore::random {
namespace {

template <typename T>
T Uniform(Words& words) {
  if constexpr (std::is_floating_point_v<T>) {
    return UniformReal<T>(words);
  } else {
    const uint32_t word = words.Next();
    if constexpr (std::is_same_v<T, Half>) {
      return Half(static_cast<float>(word & 0x3ff) * 0x1p-10F);
    } else if constexpr (std::is_same_v<T, BFloat16>) {
      return BFloat16(static_cast<float>(word & 0x7f) * 0x1p-7F);
    } else if constexpr (std::is_same_v<T, uint64_t>) {
      return uint64_t{words.Next()} << 32 | word;
    } else {
      return word;
    }
  }
}

// Samples come in groups that take one block, or `stride` of them at most. `fill` draws a range of
// elements that starts a group.
template <typename T>
void FillGroups(Tensor& result, Philox stream, uint64_t stride, double cost,
                FunctionRef<void(Philox stream, std::span<T> out)> fill) {
  constexpr int64_t kGroup = sizeof(T) == 8 ? 2 : 4;
  ParallelFor((result.size() + kGroup - 1) / kGroup, cost, [&](int64_t begin, int64_t end) {
    const int64_t count = std::min(end * kGroup, result.size()) - begin * kGroup;
    fill(stream.Skipped(begin * stride), result.span<T>().subspan(begin * kGroup, count));
  });
}

template <typename T>
void FillUniform(Philox stream, Tensor& result) {
  FillGroups<T>(result, stream, 1, 40, [](Philox start, std::span<T> out) {
    Words words(start);
    for (T& value : out) value = Uniform<T>(words);
  });
}

template <typename T>
void FillNormal(bool truncated, Philox stream, Tensor& result) {
  constexpr size_t kGroup = 16 / sizeof(T);
  const uint64_t stride = truncated ? kBlocksPerTruncatedGroup<T> : 1;
  FillGroups<T>(result, stream, stride, 200, [&](Philox start, std::span<T> out) {
    if (!truncated) return DrawNormal<T>(start, out.data(), out.size(), INFINITY);
    for (size_t i = 0; i < out.size(); i += kGroup, start = start.Skipped(stride)) {
      DrawNormal<T>(start, &out[i], std::min(kGroup, out.size() - i), 2);
    }
  });
}

template <typename Unsigned>
void ReduceToRange(int64_t min, int64_t max, Tensor& result) {
  const auto range = static_cast<Unsigned>(max - min);
  for (Unsigned& value : result.span<Unsigned>())
    value = value % range + static_cast<Unsigned>(min);
}

// The running sum of the classes' weights. A logit that is not finite has none.
void Accumulate(std::span<const double> logits, std::vector<double>& sums) {
  double largest = -INFINITY;
  for (const double logit : logits)
    largest = std::isfinite(logit) ? std::max(largest, logit) : largest;
  double total = 0;
  for (size_t i = 0; i < logits.size(); ++i) {
    if (std::isfinite(logits[i])) total += std::exp(logits[i] - largest);
    sums[i] = total;
  }
}

}  // namespace

void Sample(Distribution distribution, Philox stream, Tensor& result) {
  const DType dtype = result.dtype();
  if (distribution == Distribution::kUniform) {
    if (dtype == DType::kFloat32) return FillUniform<float>(stream, result);
    if (dtype == DType::kFloat64) return FillUniform<double>(stream, result);
    if (dtype == DType::kFloat16) return FillUniform<Half>(stream, result);
    if (dtype == DType::kBFloat16) return FillUniform<BFloat16>(stream, result);
    return SizeOf(dtype) == 4 ? FillUniform<uint32_t>(stream, result)
                              : FillUniform<uint64_t>(stream, result);
  }
  const bool truncated = distribution == Distribution::kTruncatedNormal;
  if (dtype == DType::kFloat64) return FillNormal<double>(truncated, stream, result);
  if (dtype != DType::kFloat32) result = Tensor(DType::kFloat32, result.shape());
  FillNormal<float>(truncated, stream, result);
  result = Convert(result, dtype);
}

void SampleRange(const Tensor& min, const Tensor& max, Philox stream, Tensor& result) {
  const int64_t low = min.ToInt("minval");
  const int64_t high = max.ToInt("maxval");
  if (result.size() == 0) return;
  TFC_REQUIRE(low < high, "minval (", low, ") must be less than maxval (", high, ")");
  Sample(Distribution::kUniform, stream, result);
  if (result.dtype() == DType::kInt32) return ReduceToRange<uint32_t>(low, high, result);
  ReduceToRange<uint64_t>(low, high, result);
}

void SampleClasses(const Tensor& logits, Philox stream, Tensor& result) {
  const int64_t classes = logits.dim(1);
  const int64_t count = result.dim(1);
  TFC_REQUIRE(classes > 0, "logits must have a class, but has shape ", logits.shape());
  if (result.size() == 0) return;
  const Tensor wide = Convert(logits, DType::kFloat64);
  Tensor chosen(DType::kInt64, result.shape());
  // One stream serves all rows in turn, as it does in TensorFlow on a single thread.
  Words words(stream);
  std::vector<double> sums(classes);
  for (int64_t row = 0; row < logits.dim(0); ++row) {
    Accumulate(wide.span<double>().subspan(row * classes, classes), sums);
    for (int64_t& choice : chosen.span<int64_t>().subspan(row * count, count)) {
      const double target = Uniform<double>(words) * sums.back();
      choice = std::upper_bound(sums.begin(), sums.end(), target) - sums.begin();
    }
  }
  result = Convert(chosen, result.dtype());
}

Tensor Shuffled(const Tensor& input, Philox stream) {
  if (input.size() <= 1) return input;
  std::vector<int64_t> order(input.dim(0));
  std::iota(order.begin(), order.end(), 0);
  Words words(stream);
  for (size_t i = 0; i + 1 < order.size(); ++i) {
    std::swap(order[i], order[i + words.Next() % (order.size() - i)]);
  }
  return Take(input, 0, order);
}

}  // namespace tfcore::random
