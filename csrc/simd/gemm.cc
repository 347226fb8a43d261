#include "simd/gemm.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "simd/blocking.h"

namespace tfcore::simd {
namespace {

// Up to this many vectors are multiplied by a matrix as dot products with its rows.
constexpr int64_t kMaxDotVectors = 3;
constexpr int64_t kDotChunk = 32;
// A right operand this small is read where it lies, and a larger one if its rows are aligned.
constexpr int64_t kInPlaceBytes = 32 << 10;
constexpr int64_t kAlignedInPlaceBytes = 128 << 10;
// The panels of one with rows up to this long are copied as they are multiplied. Longer rows leave
// a panel too few cache sets, and memory serves such narrow pieces of them slowly.
constexpr int64_t kCopiedRowBytes = 4 << 10;
// Up to this size it stays in the cache, so a few blocks of rows may as well each copy it anew.
constexpr int64_t kCopiedAgainBytes = 1 << 20;
// As many rows as the hardware's prefetcher can follow at once.
constexpr int64_t kStreamedRows = 16;
// How much of each row of a right operand is packed at a time.
constexpr int64_t kPackedRowBytes = 512;

// Calls body(table, depth) for each slice of a block's rows, transposing them first if need be.
template <typename T>
void ForEachSlice(MatrixView<T> a, int64_t k, int64_t max_depth, const Block& block,
                  FunctionRef<void(const RowTable<T>&, int64_t)> body) {
  const GemmKernels<T>& kernels = ActiveGemmKernels<T>();
  const int64_t step = EvenPiece(k, max_depth);
  AlignedArray<T> copy;
  MatrixView<T> rows = a.At(block.row, 0);
  if (a.transposed) {
    const int64_t stride = RoundUp(step, kernels.lanes);
    copy = AlignedArray<T>(block.rows * stride);
    rows = {copy.data(), stride};
  }
  const T* pointers[kMaxBlockRows];
  for (int64_t i = 0; i < block.rows; ++i) pointers[i] = rows.data + i * rows.stride;
  for (int64_t depth = 0; depth < k; depth += step) {
    const int64_t length = std::min(step, k - depth);
    if (a.transposed) {
      kernels.pack(a.At(block.row, depth), block.rows, length, copy.data(), rows.stride);
    }
    body({pointers, block.rows, 1, length, a.transposed ? 0 : depth}, depth);
  }
}

// Multiplies a row-major matrix by the few rows of `vectors`. The output has a row for each row of
// the matrix, or with `flip` a column.
template <typename T>
void MultiplyByDots(MatrixView<T> matrix, int64_t rows, MatrixView<T> vectors, int64_t count,
                    int64_t k, bool flip, const Output<T>& out) {
  const GemmKernels<T>& kernels = ActiveGemmKernels<T>();
  AlignedArray<T> copy;
  if (vectors.transposed) {
    const int64_t stride = RoundUp(k, kernels.lanes);
    copy = AlignedArray<T>(count * stride);
    kernels.pack(vectors, count, k, copy.data(), stride);
    vectors = {copy.data(), stride};
  }
  const double cost = static_cast<double>(k * count) * kDotChunk / 8;
  ParallelFor(CeilDiv(rows, kDotChunk), cost, [&](int64_t begin, int64_t end) {
    T sums[kMaxDotVectors * kDotChunk];
    for (int64_t row = begin * kDotChunk; row < end * kDotChunk; row += kDotChunk) {
      const int64_t size = std::min(kDotChunk, rows - row);
      for (int64_t v = 0; v < count; ++v) {
        kernels.dot_rows(matrix.At(row, 0).data, matrix.stride, size, vectors.At(v, 0).data, k,
                         sums + (flip ? v * size : v), flip ? 1 : count);
      }
      if (flip) {
        kernels.finish(sums, size, count, size, out.At(0, row));
      } else {
        kernels.finish(sums, count, size, count, out.At(row, 0));
      }
    }
  });
}

template <typename T>
int64_t BytesOf(MatrixView<T> b, int64_t rows) {
  return rows * b.stride * int64_t{sizeof(T)};
}

template <typename T>
bool IsSmall(MatrixView<T> b, int64_t rows) {
  // The address is left out of it, since the order of the sums must depend on the shapes alone.
  const bool is_aligned = (b.stride & (ActiveGemmKernels<T>().lanes - 1)) == 0;
  return BytesOf(b, rows) <= (is_aligned ? kAlignedInPlaceBytes : kInPlaceBytes);
}

template <typename T>
bool HasShortRows(MatrixView<T> b) {
  return !b.transposed && BytesOf(b, 1) <= kCopiedRowBytes;
}

// For a right operand that is not worth packing whole: each panel is read in place, or else packed
// during or just before its use.
template <typename T>
void MultiplyUnpacked(int64_t m, int64_t n, int64_t k, MatrixView<T> a, MatrixView<T> b,
                      const Output<T>& out) {
  const GemmKernels<T>& kernels = ActiveGemmKernels<T>();
  const int64_t width = PanelWidth<T>(n);
  const bool small = IsSmall(b, k);
  const bool in_place = !b.transposed && (small || m <= kernels.tile_rows);
  const int64_t max_depth = in_place && !small && n > width ? kStreamedRows : kMaxSliceDepth;
  const bool copies = !in_place && HasShortRows(b);
  const int64_t group =
      in_place || copies || b.transposed ? width : RoundUp(kPackedRowBytes / sizeof(T), width);
  // The spare row keeps the panels out of each other's cache sets.
  const int64_t panel_stride = (std::min(k, max_depth) + 1) * width;
  ForEachBlock(m, n, k, width, max_depth, [&](const Block& block) {
    AlignedArray<T> copy;
    ForEachSlice<T>(a, k, max_depth, block, [&](const RowTable<T>& rows, int64_t depth) {
      const Output<T> slice = SliceOutput(out, depth, depth + rows.run_length, k);
      for (int64_t first = block.column; first < block.column_end; first += group) {
        const MatrixView<T> source = b.At(depth, first);
        const int64_t columns = std::min(group, block.column_end - first);
        Panel<T> panel = {source.data, source.stride};
        const bool is_whole = (columns & (kernels.lanes - 1)) == 0;
        if (!(in_place && is_whole) && !copy.data()) {
          copy = AlignedArray<T>(CeilDiv(std::min(group, n), width) * panel_stride);
        }
        if (copies && is_whole && rows.rows > kernels.tile_rows) {
          const int64_t next_depth = depth + rows.run_length;
          const T* upcoming = first + group < block.column_end ? source.data + group
                              : next_depth < k                 ? b.At(next_depth, block.column).data
                                                               : nullptr;
          kernels.copy_and_multiply(rows,
                                    {source.data, source.stride, columns, upcoming, copy.data()},
                                    slice.At(block.row, first));
          continue;
        }
        if (!(in_place && is_whole)) {
          kernels.pack_panels(source, rows.run_length, columns, copy.data(), width, panel_stride);
          panel = {copy.data(), width};
        }
        for (int64_t done = 0; done < columns; done += width) {
          if (done > 0) panel.data += panel_stride;
          panel.columns = std::min(width, columns - done);
          kernels.multiply(rows, panel, slice.At(block.row, first + done));
        }
      }
    });
  });
}

// A single row is contiguous if it is the transpose of a column of stride 1.
template <typename T>
MatrixView<T> PreferRowMajor(MatrixView<T> view, int64_t rows) {
  return rows == 1 && view.transposed && view.stride == 1 ? view.Transposed() : view;
}

}  // namespace

template <typename T>
PackedMatrix<T>::PackedMatrix(int64_t rows, int64_t columns) : rows_(rows), columns_(columns) {
  if (empty()) return;
  panel_width_ = PanelWidth<T>(columns);
  // A spare row, for reads that start within a panel.
  const int64_t size = RoundUp(columns, panel_width_) * rows;
  values_ = AlignedArray<T>(size + panel_width_);
  std::fill_n(values_.data() + size, panel_width_, T{0});
}

template <typename T>
PackedMatrix<T>::PackedMatrix(int64_t rows, int64_t columns, MatrixView<T> source)
    : PackedMatrix(rows, columns) {
  if (empty()) return;
  const auto pack = ActiveGemmKernels<T>().pack;
  const int64_t step = std::min(rows, source.transposed ? kMaxSliceDepth : 64);
  const int64_t panels = CeilDiv(columns, panel_width_);
  const double cost = static_cast<double>(step * panel_width_) / 2;
  ParallelFor(CeilDiv(rows, step) * panels, cost, [&](int64_t begin, int64_t end) {
    for (int64_t piece = begin; piece < end; ++piece) {
      const int64_t row = piece / panels * step;
      const int64_t column = piece % panels * panel_width_;
      pack(source.At(row, column), std::min(step, rows - row),
           std::min(panel_width_, columns - column), At(row, column), panel_width_);
    }
  });
}

template <typename T>
void Gemm(int64_t m, MatrixView<T> a, const PackedMatrix<T>& b, const Output<T>& out) {
  if (m == 0 || b.empty()) return Gemm<T>(m, b.columns(), b.rows(), a, {}, out);
  a = PreferRowMajor(a, m);
  const int64_t max_depth = a.transposed ? kMaxSliceDepth : ActiveGemmKernels<T>().packed_depth;
  ForEachBlock(m, b.columns(), b.rows(), b.panel_width(), max_depth, [&](const Block& block) {
    ForEachSlice<T>(a, b.rows(), max_depth, block, [&](const RowTable<T>& rows, int64_t depth) {
      MultiplySlice(rows, b, depth, block, out);
    });
  });
}

template <typename T>
void Gemm(int64_t m, int64_t n, int64_t k, MatrixView<T> a, MatrixView<T> b, const Output<T>& out) {
  if (m == 0 || n == 0) return;
  if (k == 0) {
    const AlignedArray<T> zeros(n);
    std::fill_n(zeros.data(), n, T{0});
    return ActiveGemmKernels<T>().finish(zeros.data(), 0, m, n, out);
  }
  a = PreferRowMajor(a, m);
  const MatrixView<T> columns = PreferRowMajor(b.Transposed(), n);
  const bool deep = k >= 16;
  if (deep && n <= kMaxDotVectors && !a.transposed) {
    return MultiplyByDots(a, m, columns, n, k, false, out);
  }
  if (deep && m <= kMaxDotVectors && !columns.transposed) {
    return MultiplyByDots(columns, n, a, m, k, true, out);
  }
  if (n == 1 && m > 1 && a.transposed && out.stride == 1 && !out.bias) {
    return MultiplyUnpacked<T>(1, m, k, columns, a.Transposed(), out);
  }
  const bool is_copied_again =
      HasShortRows(b) && BytesOf(b, k) <= kCopiedAgainBytes && m <= 2 * std::min(n, k);
  if (m > kMaxBlockRows && !is_copied_again) return Gemm(m, a, PackedMatrix<T>(k, n, b), out);
  MultiplyUnpacked(m, n, k, a, b, out);
}

#define TFCORE_INSTANTIATE(T)                                                           \
  template class PackedMatrix<T>;                                                       \
  template void Gemm(int64_t, MatrixView<T>, const PackedMatrix<T>&, const Output<T>&); \
  template void Gemm(int64_t, int64_t, int64_t, MatrixView<T>, MatrixView<T>, const Output<T>&)
TFCORE_INSTANTIATE(float);
TFCORE_INSTANTIATE(double);

}  // namespace tfcore::simd
