// The microkernels under matrix products and convolutions.
#pragma once

#include "simd/gemm.h"
#include "simd/isa.h"

namespace tfcore::simd {

// A left operand, read in place. Each row is a chain of equally long runs, and run r of row i
// starts at pointers[r * rows + i] + offset. A matrix has one run; a convolution has one for each
// tap or row of its filter.
template <typename T>
struct RowTable {
  const T* const* pointers;
  int64_t rows;
  int64_t runs;
  int64_t run_length;
  int64_t offset = 0;
};

// Up to max_panel_width columns of a right operand. Its rows are read in whole vectors.
template <typename T>
struct Panel {
  const T* data;
  int64_t stride;
  int64_t columns;
  // A panel of the same size to fetch into the cache meanwhile, or null.
  const T* upcoming = nullptr;
  // Room for a dense copy, which only `copy_and_multiply` uses.
  T* copy = nullptr;
};

template <typename T>
struct GemmKernels {
  int lanes;
  int tile_rows;
  int max_panel_width;
  // How deep a slice of a packed matrix should be at most.
  int packed_depth;

  void (*multiply)(const RowTable<T>& a, const Panel<T>& b, const Output<T>& out);
  // The same, for whole vectors of columns and more than a tile of rows. The first tile copies the
  // panel for the others, in the shadow of its own arithmetic.
  void (*copy_and_multiply)(const RowTable<T>& a, const Panel<T>& b, const Output<T>& out);
  // sums[i * sums_stride] = the dot product of the matrix's row i with the vector.
  void (*dot_rows)(const T* matrix, int64_t stride, int64_t rows, const T* vector, int64_t length,
                   T* sums, int64_t sums_stride);
  // Writes finished sums to the output, through its bias, residual and activation.
  void (*finish)(const T* sums, int64_t stride, int64_t rows, int64_t columns,
                 const Output<T>& out);
  // Copies to row-major order, filling each row with zeros up to `width`, a multiple of `lanes`.
  void (*pack)(MatrixView<T> source, int64_t rows, int64_t columns, T* target, int64_t width);
  // The same for several panels of that width, which start `panel_stride` elements apart.
  void (*pack_panels)(MatrixView<T> source, int64_t rows, int64_t columns, T* target, int64_t width,
                      int64_t panel_stride);
};
TFCORE_DECLARE_ISA_TABLE(GemmKernels<float>, kGemmFloatKernels);
TFCORE_DECLARE_ISA_TABLE(GemmKernels<double>, kGemmDoubleKernels);

}  // namespace tfcore::simd
