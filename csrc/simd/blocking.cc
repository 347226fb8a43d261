#include "simd/blocking.h"

#include <algorithm>

#include "base/thread_pool.h"

namespace tfcore::simd {
namespace {

constexpr double kMinMultiplyAddsPerThread = 150e3;
constexpr int64_t kMaxBlockColumns = 512;
// A right operand of up to this many elements stays in the second-level cache. Blocks are then
// short, so that the left operand and the output stream through memory in order, as they do anyway
// past a single panel.
constexpr int64_t kResidentElements = 40 << 10;
constexpr int64_t kShortBlockRows = 48;

}  // namespace

int ThreadsFor(double multiply_adds) {
  const double affordable = multiply_adds / kMinMultiplyAddsPerThread;
  return affordable < 2 ? 1 : static_cast<int>(std::min<double>(affordable, NumThreads()));
}

void ForEachBlock(int64_t m, int64_t n, int64_t k, int64_t panel_width, int64_t slice_depth,
                  FunctionRef<void(const Block&)> body) {
  // With few rows, the time goes to reading the right operand.
  const int threads = ThreadsFor(static_cast<double>(std::max<int64_t>(m, 4)) *
                                 static_cast<double>(n) * static_cast<double>(k));
  int64_t max_rows =
      n * k <= kResidentElements && n > panel_width ? kShortBlockRows : kMaxBlockRows;
  // Deep slices call for short blocks, unless one block can do with one pass over the right
  // operand.
  if (m > kMaxBlockRows && std::min(k, slice_depth) > kMaxSliceDepth) {
    max_rows = std::min(max_rows, kMaxBlockRows * kMaxSliceDepth / slice_depth);
  }
  if (threads == 1 && m <= max_rows) return body({0, m, 0, n});

  const int64_t tile_rows = ActiveGemmKernels<float>().tile_rows;
  const int64_t tiles = CeilDiv(m, tile_rows);
  const int64_t panels = CeilDiv(n, panel_width);
  int64_t row_blocks = CeilDiv(m, max_rows);
  int64_t column_blocks = tiles == 1 ? 1 : CeilDiv(n, kMaxBlockColumns);
  // Threads divide the larger operand between them, and each reads all of the smaller one.
  const bool columns_divide = panels % threads == 0 || panels >= 4 * int64_t{threads};
  const bool by_columns = tiles < threads || (n > m && columns_divide);
  if (by_columns) {
    column_blocks = std::min(panels, RoundUp(column_blocks, threads));
  } else {
    row_blocks = std::min(tiles, RoundUp(row_blocks, threads));
  }
  ParallelTasks(row_blocks * column_blocks, [&](int64_t task) {
    const int64_t i = by_columns ? task % row_blocks : task / column_blocks;
    const int64_t j = by_columns ? task / row_blocks : task % column_blocks;
    const int64_t row = tiles * i / row_blocks * tile_rows;
    const int64_t row_end = std::min(m, tiles * (i + 1) / row_blocks * tile_rows);
    body({row, row_end - row, panels * j / column_blocks * panel_width,
          std::min(n, panels * (j + 1) / column_blocks * panel_width)});
  });
}

template <typename T>
void MultiplySlice(const RowTable<T>& a, const PackedMatrix<T>& b, int64_t depth,
                   const Block& block, const Output<T>& out) {
  const auto multiply = ActiveGemmKernels<T>().multiply;
  const int64_t width = b.panel_width();
  const int64_t depth_end = depth + a.runs * a.run_length;
  const Output<T> slice = SliceOutput(out.At(block.row, 0), depth, depth_end, b.rows());
  // A group of a convolution may start within a panel.
  int64_t within = block.column % width;
  const T* panel = b.At(depth, block.column - within);
  const T* next_slice = depth_end < b.rows() ? panel + (depth_end - depth) * width : nullptr;
  for (int64_t column = block.column; column < block.column_end; within = 0) {
    const int64_t end = std::min(block.column_end, column - within + width);
    const T* next = end < block.column_end ? panel + width * b.rows() : next_slice;
    multiply(a, {panel + within, width, end - column, next}, slice.At(0, column));
    column = end;
    panel = next;
  }
}

template void MultiplySlice(const RowTable<float>&, const PackedMatrix<float>&, int64_t,
                            const Block&, const Output<float>&);
template void MultiplySlice(const RowTable<double>&, const PackedMatrix<double>&, int64_t,
                            const Block&, const Output<double>&);

}  // namespace tfcore::simd
