#include "simd/gemm_kernels.h"
#include "simd/isa/sums.h"

namespace tfcore::simd::TFCORE_ISA {
namespace {

// A tile's sums, one row of the panel and one broadcast value must fit in the registers together.
constexpr int kTileRows = kVectorRegisters == 32 || kVectorBytes == 32 ? 6 : 4;
constexpr int kTileVectors = kVectorRegisters == 32 ? 4 : 2;
constexpr int kUnroll = 8 / kTileVectors;
constexpr int kCacheLine = 64;
// A slice of a narrow panel stays in the first-level cache. One of the widest comes from the second
// at any useful depth, and then a deeper one saves passes over the output.
constexpr int kPackedDepth = kTileVectors * kVectorBytes > 128 ? 512 : 256;

template <typename T>
[[gnu::noinline]] void WriteSums(const T* sums, int64_t stride, int64_t rows, int64_t columns,
                                 const Output<T>& destination) {
  const Output<T> out = destination;
  for (int64_t j = 0; j < columns; j += kLanes<T>) {
    const int64_t count = LanesLeft<T>(columns - j);
    for (int64_t i = 0; i < rows; ++i) {
      WritePartial(out, i, j, LoadPartial(sums + i * stride + j, count), count);
    }
  }
}

template <typename T>
void Finish(const T* sums, int64_t stride, int64_t rows, int64_t columns, const Output<T>& out) {
  WriteSums(sums, stride, rows, columns, out);
  ActivateUnclamped(out, rows, columns);
}

// Walks over memory at a pace that spreads its misses over the whole of a panel's arithmetic.
struct Prefetcher {
  static constexpr int kBytes =
      kTileVectors * kVectorBytes > kCacheLine ? 2 * kCacheLine : kCacheLine;

  uintptr_t address;
  uintptr_t step;

  TFCORE_INLINE void Advance() {
    TFCORE_UNROLL
    for (int byte = 0; byte < kBytes; byte += kCacheLine) {
      // NOLINTNEXTLINE(*-no-int-to-ptr)
      __builtin_prefetch(reinterpret_cast<const void*>(address + byte), 0, 2);
    }
    address += step;
  }
};

template <typename T, int kRows, int kVectors, bool kCopies>
struct Tile {
  Vec<T> sums[kRows][kVectors];

  template <typename Body>
  TFCORE_INLINE void ForEach(Body body) {
    TFCORE_UNROLL
    for (int i = 0; i < kRows; ++i) {
      TFCORE_UNROLL
      for (int j = 0; j < kVectors; ++j) body(sums[i][j], i, j * kLanes<T>);
    }
  }

  TFCORE_INLINE void Accumulate(const T* const (&a)[kRows], int64_t k, const T* b, T*& copy) {
    Vec<T> right[kVectors];
    TFCORE_UNROLL
    for (int j = 0; j < kVectors; ++j) right[j] = Load(b + j * kLanes<T>);
    if constexpr (kCopies) {
      TFCORE_UNROLL
      for (int j = 0; j < kVectors; ++j, copy += kLanes<T>) Store(copy, right[j]);
    }
    TFCORE_UNROLL
    for (int i = 0; i < kRows; ++i) {
      const Vec<T> left = Splat(a[i][k]);
      TFCORE_UNROLL
      for (int j = 0; j < kVectors; ++j) AddProduct(sums[i][j], left, right[j]);
    }
  }

  TFCORE_INLINE void Write(const Output<T> out, int64_t columns) {
    constexpr int kWidth = kVectors * kLanes<T>;
    if (columns != kWidth) {
      T spilled[kRows * kWidth];
      ForEach([&](Vec<T>& sum, int i, int j) { Store(spilled + i * kWidth + j, sum); });
      return WriteSums(spilled, kWidth, kRows, columns, out);
    }
    if (out.bias) ForEach([&](Vec<T>& sum, int, int j) { sum += Load(out.bias + j); });
    if (out.residual) {
      ForEach([&](Vec<T>& sum, int i, int j) { sum += Load(out.residual + i * out.stride + j); });
    }
    if (std::is_same_v<T, float> && Clamp<T>::Covers(out.activation)) {
      ForEach([clamp = Clamp<T>(out.activation)](Vec<T>& sum, int, int) { sum = clamp(sum); });
    }
    ForEach([&](Vec<T>& sum, int i, int j) { Store(out.data + i * out.stride + j, sum); });
  }
};

template <typename T, int kRows, int kVectors, bool kCopies = false>
[[gnu::flatten]] void MultiplyTile(const RowTable<T>& a, const Panel<T>& panel,
                                   const Output<T>& out, int64_t row, Prefetcher& shared) {
  Tile<T, kRows, kVectors, kCopies> tile;
  tile.ForEach([](Vec<T>& sum, int, int) { sum = Vec<T>{}; });
  Prefetcher prefetcher = shared;
  const T* b = panel.data;
  T* copy = panel.copy;
  const T* const* pointers = a.pointers + row;
  for (int64_t run = a.runs; run > 0; --run, pointers += a.rows) {
    // The index counts up to zero from the runs' ends, which saves a register and a comparison.
    const T* ends[kRows];
    TFCORE_UNROLL
    for (int i = 0; i < kRows; ++i) ends[i] = pointers[i] + a.offset + a.run_length;
    int64_t k = -a.run_length;
    for (; k % kUnroll != 0; ++k, b += panel.stride) tile.Accumulate(ends, k, b, copy);
    for (; k != 0; k += kUnroll) {
      prefetcher.Advance();
      TFCORE_UNROLL
      for (int u = 0; u < kUnroll; ++u, b += panel.stride) tile.Accumulate(ends, k + u, b, copy);
    }
  }
  shared.address = prefetcher.address;
  tile.Write(out.At(row, 0), panel.columns);
}

template <typename T>
using TileFunction = void (*)(const RowTable<T>&, const Panel<T>&, const Output<T>&, int64_t,
                              Prefetcher&);

template <typename T, int... kIndex>
TileFunction<T> ChooseTile(int64_t rows, int64_t vectors, std::integer_sequence<int, kIndex...>) {
  static constexpr TileFunction<T> kTiles[] = {
      MultiplyTile<T, kIndex / kTileVectors + 1, kIndex % kTileVectors + 1>...};
  return kTiles[(rows - 1) * kTileVectors + vectors - 1];
}

// Returns its height. One of a row or two would wait on its own sums, so the last two tiles share
// what is left.
template <typename T>
TFCORE_INLINE int64_t MultiplyNextTile(const RowTable<T>& a, const Panel<T>& panel,
                                       const Output<T>& out, int64_t row, Prefetcher& prefetcher) {
  const int64_t left = a.rows - row;
  const int64_t rows = left >= 2 * kTileRows ? kTileRows : left > kTileRows ? (left + 1) / 2 : left;
  const int64_t vectors = (panel.columns + kLanes<T> - 1) / kLanes<T>;
  constexpr auto kAll = std::make_integer_sequence<int, kTileRows * kTileVectors>();
  ChooseTile<T>(rows, vectors, kAll)(a, panel, out, row, prefetcher);
  return rows;
}

template <typename T>
void Multiply(const RowTable<T>& a, const Panel<T>& panel, const Output<T>& out) {
  const int64_t tiles = (a.rows + kTileRows - 1) / kTileRows;
  Prefetcher prefetcher = {reinterpret_cast<uintptr_t>(panel.data), 0};
  if (panel.upcoming) {
    const auto bytes = static_cast<uint32_t>(panel.stride * sizeof(T) * kUnroll);
    const uint32_t step = (bytes - 1) / static_cast<uint32_t>(tiles) + 1;
    prefetcher = {reinterpret_cast<uintptr_t>(panel.upcoming),
                  step < Prefetcher::kBytes ? step : Prefetcher::kBytes};
  }
  for (int64_t row = 0; row < a.rows;) row += MultiplyNextTile(a, panel, out, row, prefetcher);
  ActivateUnclamped(out, a.rows, panel.columns);
}

template <typename T, int... kIndex>
TileFunction<T> ChooseCopyingTile(int64_t vectors, std::integer_sequence<int, kIndex...>) {
  static constexpr TileFunction<T> kTiles[] = {MultiplyTile<T, kTileRows, kIndex + 1, true>...};
  return kTiles[vectors - 1];
}

template <typename T>
void CopyAndMultiply(const RowTable<T>& a, const Panel<T>& source, const Output<T>& out) {
  const Panel<T> dense = {source.copy, source.columns, source.columns};
  const Prefetcher idle = {reinterpret_cast<uintptr_t>(dense.data), 0};
  Prefetcher prefetcher = idle;
  ChooseCopyingTile<T>(source.columns / kLanes<T>, std::make_integer_sequence<int, kTileVectors>())(
      a, source, out, 0, prefetcher);
  // A tile fetches a piece of every kUnroll-th row of the upcoming panel, so it takes several.
  constexpr int kPasses = kUnroll * ((kTileVectors * kVectorBytes - 1) / Prefetcher::kBytes + 1);
  const uintptr_t row_bytes = source.stride * sizeof(T);
  for (int64_t row = kTileRows, pass = 0; row < a.rows; ++pass) {
    prefetcher = idle;
    if (source.upcoming && pass < kPasses) {
      const uintptr_t offset = pass % kUnroll * row_bytes + pass / kUnroll * Prefetcher::kBytes;
      prefetcher = {reinterpret_cast<uintptr_t>(source.upcoming) + offset, kUnroll * row_bytes};
    }
    row += MultiplyNextTile(a, dense, out, row, prefetcher);
  }
  ActivateUnclamped(out, a.rows, source.columns);
}

template <typename T, int kRows>
TFCORE_INLINE void Dots(const T* matrix, int64_t stride, const T* vector, int64_t length, T* out,
                        int64_t out_stride) {
  // Sums restart now and then, which keeps the rounding error of very long rows small.
  constexpr int64_t kStretch = 4096;
  const int64_t whole = length - length % kLanes<T>;
  Vec<T> totals[kRows];
  const Vec<T> tail = LoadPartial(vector + whole, length - whole);
  TFCORE_UNROLL
  for (int i = 0; i < kRows; ++i) {
    totals[i] = LoadPartial(matrix + i * stride + whole, length - whole) * tail;
  }
  for (int64_t k = 0; k < whole;) {
    Vec<T> sums[kRows] = {};
    for (const int64_t end = whole - k < kStretch ? whole : k + kStretch; k < end; k += kLanes<T>) {
      const Vec<T> v = Load(vector + k);
      TFCORE_UNROLL
      for (int i = 0; i < kRows; ++i) sums[i] = Fma(Load(matrix + i * stride + k), v, sums[i]);
    }
    TFCORE_UNROLL
    for (int i = 0; i < kRows; ++i) totals[i] += sums[i];
  }
  TFCORE_UNROLL
  for (int i = 0; i < kRows; ++i) out[i * out_stride] = ReduceSum(totals[i]);
}

template <typename T>
void DotRows(const T* matrix, int64_t stride, int64_t rows, const T* vector, int64_t length,
             T* sums, int64_t sums_stride) {
  int64_t i = 0;
  for (; i + 4 <= rows; i += 4) {
    Dots<T, 4>(matrix + i * stride, stride, vector, length, sums + i * sums_stride, sums_stride);
  }
  for (; i < rows; ++i) {
    Dots<T, 1>(matrix + i * stride, stride, vector, length, sums + i * sums_stride, sums_stride);
  }
}

// Transposes a square of vectors by exchanging ever smaller blocks across the diagonal.
template <typename T, int kBit = kLanes<T> / 2, int... kLane>
TFCORE_INLINE void TransposeSquare(Vec<T>* rows, std::integer_sequence<int, kLane...> lanes) {
  TFCORE_UNROLL
  for (int i = 0; i < kLanes<T>; ++i) {
    if (i & kBit) continue;
    const Vec<T> upper = rows[i];
    const Vec<T> lower = rows[i + kBit];
    rows[i] = Shuffle<(kLane & kBit ? kLanes<T> + kLane - kBit : kLane)...>(upper, lower);
    rows[i + kBit] = Shuffle<(kLane & kBit ? kLanes<T> + kLane : kLane + kBit)...>(upper, lower);
  }
  if constexpr (kBit > 1) TransposeSquare<T, kBit / 2>(rows, lanes);
}

template <typename T>
void PackTransposed(MatrixView<T> source, int64_t rows, int64_t columns, T* target, int64_t width) {
  for (int64_t j = 0; j < width; j += kLanes<T>) {
    for (int64_t i = 0; i < rows; i += kLanes<T>) {
      const int64_t count = LanesLeft<T>(rows - i);
      Vec<T> square[kLanes<T>];
      TFCORE_UNROLL
      for (int lane = 0; lane < kLanes<T>; ++lane) {
        square[lane] = Vec<T>{};
        if (j + lane >= columns) continue;
        const T* from = source.data + (j + lane) * source.stride + i;
        square[lane] = count == kLanes<T> ? Load(from) : LoadPartial(from, count);
      }
      TransposeSquare<T>(square, std::make_integer_sequence<int, kLanes<T>>());
      TFCORE_UNROLL
      for (int lane = 0; lane < kLanes<T>; ++lane) {
        if (lane < count) Store(target + (i + lane) * width + j, square[lane]);
      }
    }
  }
}

template <typename T>
void Pack(MatrixView<T> source, int64_t rows, int64_t columns, T* target, int64_t width) {
  if (source.transposed) return PackTransposed(source, rows, columns, target, width);
  for (int64_t i = 0; i < rows; ++i, target += width) {
    const T* from = source.data + i * source.stride;
    // Short pieces of long rows defeat the hardware's prefetcher.
    const T* later = i + 8 < rows ? from + 8 * source.stride : from;
    int64_t j = 0;
    for (; j + kLanes<T> <= columns; j += kLanes<T>) {
      __builtin_prefetch(later + j);
      Store(target + j, Load(from + j));
    }
    for (; j < width; j += kLanes<T>) {
      Store(target + j, j < columns ? LoadPartial(from + j, columns - j) : Vec<T>{});
    }
  }
}

// Goes along the source's rows, which memory serves much faster than one narrow panel at a time.
template <typename T>
void PackPanels(MatrixView<T> source, int64_t rows, int64_t columns, T* target, int64_t width,
                int64_t panel_stride) {
  constexpr int64_t kRowsAhead = 4;
  const int64_t whole = source.transposed ? 0 : columns / width;
  for (int64_t i = 0; i < rows && whole > 0; ++i) {
    const T* from = source.data + i * source.stride;
    const int64_t later = i + kRowsAhead < rows ? kRowsAhead * source.stride : 0;
    for (int64_t panel = 0; panel < whole; ++panel, from += width) {
      T* to = target + panel * panel_stride + i * width;
      for (int64_t j = 0; j < width; j += kLanes<T>) {
        __builtin_prefetch(from + later + j);
        Store(to + j, Load(from + j));
      }
    }
  }
  for (int64_t panel = whole, j = whole * width; j < columns; ++panel, j += width) {
    const MatrixView<T> rest = {source.data + (source.transposed ? j * source.stride : j),
                                source.stride, source.transposed};
    Pack(rest, rows, columns - j < width ? columns - j : width, target + panel * panel_stride,
         width);
  }
}

template <typename T>
constexpr GemmKernels<T> kKernels = {.lanes = kLanes<T>,
                                     .tile_rows = kTileRows,
                                     .max_panel_width = kTileVectors * kLanes<T>,
                                     .packed_depth = kPackedDepth,
                                     .multiply = Multiply<T>,
                                     .copy_and_multiply = CopyAndMultiply<T>,
                                     .dot_rows = DotRows<T>,
                                     .finish = Finish<T>,
                                     .pack = Pack<T>,
                                     .pack_panels = PackPanels<T>};

}  // namespace

constinit const GemmKernels<float> kGemmFloatKernels = kKernels<float>;
constinit const GemmKernels<double> kGemmDoubleKernels = kKernels<double>;

}  // namespace tfcore::simd::TFCORE_ISA
