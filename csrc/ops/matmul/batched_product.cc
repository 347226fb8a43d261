#include "ops/matmul/batched_product.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "core/dispatch.h"
#include "simd/gemm.h"

namespace tfcore {
namespace {

using simd::MatrixView;

// std::complex's own operator calls a slow routine, to recover infinities.
template <typename T>
T Times(T a, T b) {
  if constexpr (kIsComplex<T>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return a * b;
  }
}

// For the dtypes without a microkernel. A block of b is copied, so that it is row-major and cached.
template <typename T>
void PlainGemm(int64_t m, int64_t n, int64_t k, MatrixView<T> a, MatrixView<T> b, T* c,
               int64_t c_stride) {
  constexpr int64_t kBlock = 64;
  ParallelFor(m, static_cast<double>(n * k), [&](int64_t begin, int64_t end) {
    const AlignedArray<T> block(std::min(kBlock, k) * std::min(kBlock, n));
    for (int64_t i = begin; i < end; ++i) std::fill_n(c + i * c_stride, n, T{});
    for (int64_t column = 0; column < n; column += kBlock) {
      const int64_t width = std::min(kBlock, n - column);
      for (int64_t depth = 0; depth < k; depth += kBlock) {
        const int64_t height = std::min(kBlock, k - depth);
        for (int64_t p = 0; p < height; ++p) {
          for (int64_t j = 0; j < width; ++j)
            block[p * width + j] = *b.At(depth + p, column + j).data;
        }
        for (int64_t i = begin; i < end; ++i) {
          T* sums = c + i * c_stride + column;
          for (int64_t p = 0; p < height; ++p) {
            const T left = *a.At(i, depth + p).data;
            for (int64_t j = 0; j < width; ++j) sums[j] += Times(left, block[p * width + j]);
          }
        }
      }
    }
  });
}

struct Offsets {
  int64_t a = 0;
  int64_t b = 0;
  int64_t c = 0;
};

// Trailing batch axes that only stack more rows against one right operand become part of m.
BatchedProduct FoldBatchIntoRows(BatchedProduct p) {
  for (int axis = p.batch.rank() - 1; axis >= 0; --axis) {
    if (p.batch[axis] != 1) {
      if (p.b.batch_strides[axis] != 0) break;
      if (p.m == 1 && (!p.a.transposed || p.k == 1)) {
        p.a.transposed = false;
        p.a.stride = p.a.batch_strides[axis];
        p.c.stride = p.c.batch_strides[axis];
      }
      if (p.a.transposed || p.a.batch_strides[axis] != p.m * p.a.stride ||
          p.c.batch_strides[axis] != p.m * p.c.stride) {
        break;
      }
      p.m *= p.batch[axis];
    }
    p.batch.Erase(axis);
  }
  return p;
}

void ForEachMatrix(const BatchedProduct& p, FunctionRef<void(Offsets)> body) {
  const auto run = [&](int64_t begin, int64_t end) {
    for (int64_t index = begin; index < end; ++index) {
      Offsets at;
      int64_t rest = index;
      for (int axis = p.batch.rank() - 1; axis >= 0; --axis) {
        const int64_t position = rest % p.batch[axis];
        rest /= p.batch[axis];
        at.a += position * p.a.batch_strides[axis];
        at.b += position * p.b.batch_strides[axis];
        at.c += position * p.c.batch_strides[axis];
      }
      body(at);
    }
  };
  const int64_t count = p.batch.num_elements();
  const double cycles = 200 + static_cast<double>(p.m * p.n) * static_cast<double>(p.k) / 16;
  // A few large products keep the threads busier one at a time.
  if (count < 4 * int64_t{NumThreads()} && cycles > 1e5) return run(0, count);
  ParallelFor(count, cycles, run);
}

}  // namespace

void BatchedProduct::Run(const Tensor& left, const Tensor& right, Tensor& result) const {
  if (result.size() == 0) return;
  const BatchedProduct p = FoldBatchIntoRows(*this);
  Dispatch<kProductTypes>(result.dtype(), [&]<typename T>() {
    ForEachMatrix(p, [&](Offsets at) {
      const MatrixView<T> x = {left.data<T>() + at.a, p.a.stride, p.a.transposed};
      const MatrixView<T> y = {right.data<T>() + at.b, p.b.stride, p.b.transposed};
      if constexpr (std::is_floating_point_v<T>) {
        simd::Gemm<T>(p.m, p.n, p.k, x, y, {result.data<T>() + at.c, p.c.stride});
      } else {
        PlainGemm(p.m, p.n, p.k, x, y, result.data<T>() + at.c, p.c.stride);
      }
    });
  });
}

Tensor Conjugate(const Tensor& tensor) {
  if (!kComplexTypes.Has(tensor.dtype())) return tensor;
  Tensor result = tensor.Clone();
  Dispatch<kComplexTypes>(result.dtype(), [&]<typename T>() {
    for (T& value : result.span<T>()) value = std::conj(value);
  });
  return result;
}

}  // namespace tfcore
