// Indirect convolution: a matrix product whose left operand is a table of pointers into the image.
#include "simd/conv.h"

#include <algorithm>
#include <array>

#include "simd/blocking.h"
#include "simd/partial_sums.h"
#include "simd/winograd.h"

namespace tfcore::simd {
namespace {

// With fewer channels, a tap is too short a run for the kernel, and a filter's row is one run.
constexpr int64_t kMinChannelsForTapRuns = 32;
// The filter's gradient gathers patches in pieces of about this many elements.
constexpr int64_t kGatherElements = 64 << 10;

// How the patch under the filter divides into runs of contiguous input.
struct PatchLayout {
  explicit PatchLayout(const ConvGeometry& g) {
    const bool whole_rows =
        g.groups == 1 && g.x.dilation == 1 && g.in_channels < kMinChannelsForTapRuns;
    run_taps = whole_rows ? g.x.taps : 1;
    runs = g.taps() / run_taps;
    run_length = run_taps * (g.in_channels / g.groups);
  }

  int64_t run_taps;
  int64_t runs;
  int64_t run_length;
};

// Builds the pointers to some runs of some patches. Those in the padding point at zeros, and those
// that straddle its edge at a padded copy.
template <typename T>
class PatchTable {
 public:
  PatchTable(const ConvGeometry& geometry, const T* input, int64_t max_rows, int64_t max_runs)
      : g_(geometry),
        layout_(geometry),
        input_(input),
        span_(layout_.run_taps * g_.in_channels),
        pointers_(max_rows * max_runs),
        copies_(span_ * (layout_.run_taps > 1 ? 1 + max_rows * max_runs : 1)) {
    std::fill_n(copies_.data(), span_, T{0});
  }

  // For the first group; later ones differ by their offset. Valid until the next call.
  RowTable<T> Build(int64_t first_pixel, int64_t rows, int64_t first_run, int64_t runs) {
    next_copy_ = copies_.data() + span_;
    const int64_t runs_per_line = g_.x.taps / layout_.run_taps;
    const std::array first_tap = {first_run / runs_per_line / g_.y.taps,
                                  first_run / runs_per_line % g_.y.taps,
                                  first_run % runs_per_line * layout_.run_taps};
    int64_t x = first_pixel % g_.x.output;
    for (int64_t row = 0, line = first_pixel / g_.x.output; row < rows; ++line, x = 0) {
      const int64_t count = std::min(rows - row, g_.x.output - x);
      const int64_t y = line % g_.y.output;
      const int64_t z = line / g_.y.output % g_.z.output;
      const int64_t image = line / g_.y.output / g_.z.output;
      auto [tap_z, tap_y, tap_x] = first_tap;
      for (int64_t run = 0; run < runs; ++run) {
        PointAlong(InputLine(image, g_.z.Source(z, tap_z), g_.y.Source(y, tap_y)),
                   g_.x.Source(x, tap_x), count, &pointers_[run * rows + row]);
        if ((tap_x += layout_.run_taps) < g_.x.taps) continue;
        tap_x = 0;
        if (++tap_y < g_.y.taps) continue;
        tap_y = 0;
        ++tap_z;
      }
      row += count;
    }
    return {pointers_.data(), rows, runs, layout_.run_length};
  }

 private:
  // Null in the padding.
  const T* InputLine(int64_t image, int64_t z, int64_t y) const {
    if (!g_.z.Holds(z) || !g_.y.Holds(y)) return nullptr;
    return input_ + ((image * g_.z.input + z) * g_.y.input + y) * g_.x.input * g_.in_channels;
  }

  void PointAlong(const T* line, int64_t x, int64_t count, const T** pointers) {
    const int64_t last_whole = line ? g_.x.input - layout_.run_taps : -1;
    const int64_t stride = g_.x.stride;
    const int64_t channels = g_.in_channels;
    for (int64_t i = 0; i < count; ++i, x += stride) {
      pointers[i] = x >= 0 && x <= last_whole ? line + x * channels : PaddedRun(line, x);
    }
  }

  const T* PaddedRun(const T* line, int64_t x) {
    const int64_t begin = std::max<int64_t>(x, 0);
    const int64_t end = std::min(x + layout_.run_taps, g_.x.input);
    if (!line || begin >= end) return copies_.data();
    T* copy = std::exchange(next_copy_, next_copy_ + span_);
    std::fill_n(copy, span_, T{0});
    std::copy_n(line + begin * g_.in_channels, (end - begin) * g_.in_channels,
                copy + (begin - x) * g_.in_channels);
    return copy;
  }

  const ConvGeometry& g_;
  const PatchLayout layout_;
  const T* input_;
  const int64_t span_;  // a run, across all groups
  AlignedArray<const T*> pointers_;
  AlignedArray<T> copies_;  // a span of zeros, then the padded copies
  T* next_copy_ = nullptr;
};

template <typename T>
void ConvolveIndirect(const ConvGeometry& g, const T* input, const PackedMatrix<T>& filter,
                      const Output<T>& out) {
  const PatchLayout layout(g);
  // A slice is several short runs, or a piece of a long one.
  const int64_t piece = EvenPiece(layout.run_length, kMaxSliceDepth);
  const int64_t slice_runs =
      EvenPiece(layout.runs, std::max<int64_t>(1, kMaxSliceDepth / layout.run_length));
  const int64_t group_inputs = g.in_channels / g.groups;
  const int64_t group_outputs = g.out_channels / g.groups;

  const auto multiply_groups = [&](RowTable<T> table, int64_t depth, const Block& block) {
    const int64_t offset = table.offset;
    for (int64_t group = block.column / group_outputs; group * group_outputs < block.column_end;
         ++group) {
      table.offset = offset + group * group_inputs;
      const Block part = {block.row, block.rows, std::max(block.column, group * group_outputs),
                          std::min(block.column_end, (group + 1) * group_outputs)};
      MultiplySlice(table, filter, depth, part, out);
    }
  };
  const auto compute = [&](const Block& block) {
    PatchTable<T> patches(g, input, block.rows, slice_runs);
    for (int64_t run = 0; run < layout.runs; run += slice_runs) {
      RowTable<T> table =
          patches.Build(block.row, block.rows, run, std::min(slice_runs, layout.runs - run));
      for (; table.offset < layout.run_length; table.offset += piece) {
        table.run_length = std::min(piece, layout.run_length - table.offset);
        multiply_groups(table, run * layout.run_length + table.offset, block);
      }
    }
  };
  ForEachBlock(g.output_pixels(), g.out_channels, filter.rows(), filter.panel_width(),
               kMaxSliceDepth, compute);
}

// Copies the table's rows out as a dense matrix.
template <typename T>
void Gather(const RowTable<T>& table, T* target) {
  for (int64_t row = 0; row < table.rows; ++row) {
    for (int64_t run = 0; run < table.runs; ++run) {
      const T* source = table.pointers[run * table.rows + row] + table.offset;
      target = std::copy_n(source, table.run_length, target);
    }
  }
}

}  // namespace

template <typename T>
void ConvFilter<T>::Convolve(const ConvGeometry& g, const T* input, const Output<T>& out) const {
  if (g.IsPointwise()) return Gemm<T>(g.output_pixels(), {input, g.in_channels}, packed_, out);
  if constexpr (std::is_same_v<T, float>) {
    if (WinogradPays(g, reused_)) {
      {
        const Lock lock(mutex_);
        if (winograd_.empty()) winograd_ = WinogradFilter(packed_);
      }
      if (WinogradConvolve(g, input, winograd_, out)) return;
    }
  }
  ConvolveIndirect(g, input, packed_, out);
}

template <typename T>
void ConvFilterGradient(const ConvGeometry& g, const T* input, const T* output_gradient,
                        T* filter_gradient) {
  const PatchLayout layout(g);
  const int64_t pixels = g.output_pixels();
  const int64_t depth = layout.runs * layout.run_length;
  const int64_t n = g.out_channels;
  const int64_t group_outputs = n / g.groups;
  const int64_t rows = EvenPiece(pixels, kMaxSliceDepth);
  const int64_t max_runs =
      EvenPiece(layout.runs, std::max<int64_t>(1, kGatherElements / (rows * layout.run_length)));

  // Threads take a share of the pixels each, unless the filter is the larger of the two.
  const int threads = ThreadsFor(static_cast<double>(pixels) * static_cast<double>(depth * n));
  const int64_t parts = pixels >= depth * threads ? threads : 1;
  SumInParts<T>(pixels, parts, depth * n, filter_gradient, [&](int64_t begin, int64_t end, T* sum) {
    PatchTable<T> patches(g, input, rows, max_runs);
    const AlignedArray<T> gathered(rows * max_runs * layout.run_length);
    for (int64_t pixel = begin; pixel < end; pixel += rows) {
      const int64_t count = std::min(rows, end - pixel);
      for (int64_t run = 0; run < layout.runs; run += max_runs) {
        RowTable<T> table = patches.Build(pixel, count, run, std::min(max_runs, layout.runs - run));
        const int64_t width = table.runs * table.run_length;
        for (int64_t column = 0; column < n; column += group_outputs) {
          Gather(table, gathered.data());
          T* target = sum + run * layout.run_length * n + column;
          Gemm<T>(width, group_outputs, count, {gathered.data(), width, true},
                  {output_gradient + pixel * n + column, n}, {target, n, nullptr, target});
          table.offset += g.in_channels / g.groups;
        }
      }
    }
  });
}

template class ConvFilter<float>;
template class ConvFilter<double>;
template void ConvFilterGradient(const ConvGeometry&, const float*, const float*, float*);
template void ConvFilterGradient(const ConvGeometry&, const double*, const double*, double*);

}  // namespace tfcore::simd
