// How a product is cut up for the caches and the threads. Shared by GEMM and convolution.
//
// A task computes one block of the output. It takes the depth a slice at a time, and within a slice
// runs all of the block's rows past each panel of the right operand.
#pragma once

#include "base/function_ref.h"
#include "simd/gemm_kernels.h"

namespace tfcore::simd {

inline constexpr int64_t kMaxBlockRows = 216;
inline constexpr int64_t kMaxSliceDepth = 256;

constexpr int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t RoundUp(int64_t a, int64_t b) { return CeilDiv(a, b) * b; }
// The size of the fewest equal pieces, each at most `limit`, that cover a positive `total`.
constexpr int64_t EvenPiece(int64_t total, int64_t limit) {
  return total <= limit ? total : CeilDiv(total, CeilDiv(total, limit));
}

template <typename T>
const GemmKernels<T>& ActiveGemmKernels() {
  if constexpr (std::is_same_v<T, float>) {
    return TFCORE_ISA_TABLE(kGemmFloatKernels);
  } else {
    return TFCORE_ISA_TABLE(kGemmDoubleKernels);
  }
}

// Chosen so that the last panel is about as wide as the others.
template <typename T>
int64_t PanelWidth(int64_t columns) {
  const GemmKernels<T>& kernels = ActiveGemmKernels<T>();
  return RoundUp(EvenPiece(columns, kernels.max_panel_width), kernels.lanes);
}

// The threads that so many multiply-adds can keep busy.
int ThreadsFor(double multiply_adds);

struct Block {
  int64_t row;
  int64_t rows;
  int64_t column;
  int64_t column_end;
};

// Covers the m x n output of a product of depth k, all three positive, in parallel. `slice_depth`
// is the most that the body takes at once.
void ForEachBlock(int64_t m, int64_t n, int64_t k, int64_t panel_width, int64_t slice_depth,
                  FunctionRef<void(const Block&)> body);

// The output for the depths [begin, end) out of `depth`. The first slice adds the bias and the
// residual, later ones add to what is there, and the last one activates.
template <typename T>
Output<T> SliceOutput(Output<T> out, int64_t begin, int64_t end, int64_t depth) {
  if (begin > 0) {
    out.bias = nullptr;
    out.residual = out.data;
  }
  if (end < depth) out.activation = {};
  return out;
}

// Multiplies the block's rows `a` by the rows of `b` from `depth` on. `out` is the whole output.
template <typename T>
void MultiplySlice(const RowTable<T>& a, const PackedMatrix<T>& b, int64_t depth,
                   const Block& block, const Output<T>& out);

}  // namespace tfcore::simd
