#include <algorithm>
#include <cmath>

#include "base/thread_pool.h"
#include "core/copy.h"
#include "core/kernel.h"
#include "simd/elementwise.h"
#include "simd/reduce.h"

namespace tfcore {
namespace {

// Softmax or its logarithm, over each of `rows` rows. `y` may be `x`.
void Normalize(bool log, const float* x, int64_t rows, int64_t length, float* y) {
  const simd::ReduceLoops& loops = TFCORE_ISA_TABLE(kReduceLoops);
  (log ? loops.log_softmax : loops.softmax)(x, rows, length, y);
}

void Normalize(bool log, const double* x, int64_t rows, int64_t length, double* y) {
  for (; rows > 0; --rows, x += length, y += length) {
    const double largest = *std::max_element(x, x + length);
    double total = 0;
    for (int64_t i = 0; i < length; ++i) {
      const double shifted = x[i] - largest, term = std::exp(shifted);
      total += term;
      y[i] = log ? shifted : term;
    }
    const double log_total = log ? std::log(total) : 0;
    for (int64_t i = 0; i < length; ++i) y[i] = log ? y[i] - log_total : y[i] / total;
  }
}

void ExpInPlace(float* x, int64_t count) {
  const void* inputs[] = {x};
  TFCORE_ISA_TABLE(kElementwiseLoops).exp(inputs, 0, x, count);
}

void ExpInPlace(double* x, int64_t count) {
  for (int64_t i = 0; i < count; ++i) x[i] = std::exp(x[i]);
}

// Splits the rows of a float32 or float64 tensor over threads, as body<T>(begin, end).
template <typename Body>
void ForRows(const Tensor& logits, Body body) {
  if (logits.size() == 0) return;
  const int64_t length = logits.dim(-1);
  const bool single = logits.dtype() == DType::kFloat32;
  const double cost = static_cast<double>(length) * (single ? 2 : 25) + 40;
  ParallelFor(logits.size() / length, cost, [&](int64_t begin, int64_t end) {
    single ? body.template operator()<float>(begin, end)
           : body.template operator()<double>(begin, end);
  });
}

template <bool kLog>
void Softmax(KernelContext& ctx) {
  const Tensor& logits = ctx.input(0);
  TFC_REQUIRE(logits.rank() > 0, "the logits must not be a scalar");
  const int64_t length = logits.dim(-1);
  Tensor& output = ctx.ReuseOrAllocate(0, logits.shape(), {0});
  ForRows(logits, [&]<typename T>(int64_t begin, int64_t end) {
    Normalize(kLog, logits.data<T>() + begin * length, end - begin, length,
              output.data<T>() + begin * length);
  });
}

// Sets loss[row] to loss_of(row, log-probabilities). Then subtract_labels(row, probabilities) turns
// those into the gradient.
template <typename Loss, typename Subtract>
void CrossEntropyByRows(KernelContext& ctx, const Tensor& logits, Loss loss_of,
                        Subtract subtract_labels) {
  const int64_t classes = logits.dim(1);
  const int64_t batch = std::max<int64_t>(1, 4096 / std::max<int64_t>(classes, 1));
  ctx.set_output(0, Tensor::Zeros(logits.dtype(), {logits.dim(0)}));
  Tensor& backprop = ctx.ReuseOrAllocate(1, logits.shape(), {0});
  ForRows(logits, [&]<typename T>(int64_t begin, int64_t end) {
    T *loss = ctx.output(0).data<T>(), *y = backprop.data<T>();
    for (int64_t first = begin; first < end; first += batch) {
      const int64_t rows = std::min(batch, end - first), last = first + rows;
      Normalize(true, logits.data<T>() + first * classes, rows, classes, y + first * classes);
      for (int64_t row = first; row < last; ++row) loss[row] = loss_of(row, y + row * classes);
      ExpInPlace(y + first * classes, rows * classes);
      for (int64_t row = first; row < last; ++row) subtract_labels(row, y + row * classes);
    }
  });
}

void CrossEntropy(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[1];
  const int64_t classes = shape[1];
  const Tensor labels = BroadcastTo(ctx.input(1), shape);
  const auto loss = [&]<typename T>(int64_t row, const T* log_p) {
    const T* weights = labels.data<T>() + row * classes;
    double sum = 0;
    for (int64_t i = 0; i < classes; ++i) sum -= weights[i] * log_p[i];
    return static_cast<T>(sum);
  };
  const auto subtract = [&]<typename T>(int64_t row, T* p) {
    const T* weights = labels.data<T>() + row * classes;
    for (int64_t i = 0; i < classes; ++i) p[i] -= weights[i];
  };
  if (ctx.input(0).shape() == shape) return CrossEntropyByRows(ctx, ctx.input(0), loss, subtract);
  CrossEntropyByRows(ctx, BroadcastTo(ctx.input(0), shape), loss, subtract);
}

void SparseCrossEntropy(KernelContext& ctx) {
  const int64_t classes = ctx.InferShapes()[1][1];
  TFC_REQUIRE(classes > 0, "the features must have at least one class");
  const std::vector<int64_t> labels = ctx.input(1).ToInts();
  for (size_t i = 0; i < labels.size(); ++i) {
    TFC_REQUIRE(labels[i] >= 0 && labels[i] < classes, "labels[", i, "] is ", labels[i],
                ", which is not in [0, ", classes, ")");
  }
  CrossEntropyByRows(
      ctx, ctx.input(0), [&](int64_t row, const auto* log_p) { return 0 - log_p[labels[row]]; },
      [&](int64_t row, auto* p) { p[labels[row]] -= 1; });
}

}  // namespace

TFC_KERNELS(activation, softmax) {
  TFC_KERNEL(Softmax, Softmax<false>).Types("T", kFloatTypes).ViaFloat32("T");
  TFC_KERNEL(LogSoftmax, Softmax<true>).Types("T", kFloatTypes).ViaFloat32("T");
  TFC_KERNEL(SoftmaxCrossEntropyWithLogits, CrossEntropy).Types("T", kFloatTypes).ViaFloat32("T");
  TFC_KERNEL(SparseSoftmaxCrossEntropyWithLogits, SparseCrossEntropy)
      .Types("T", kFloatTypes)
      .ViaFloat32("T");
}

}  // namespace tfcore
