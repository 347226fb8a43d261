#include "simd/winograd.h"

#include <algorithm>
#include <atomic>

#include "base/thread_pool.h"
#include "simd/blocking.h"

namespace tfcore::simd {
namespace {

constexpr int64_t kTile = 4;
constexpr int64_t kPatch = 6;
constexpr int64_t kPoints = kPatch * kPatch;
// A task transforms a batch of tiles, and then makes their output a chunk of channels at a time.
constexpr int64_t kMaxTilesPerTask = 30;
constexpr int64_t kChunkChannels = 64;
// Shifts each point's matrix by a cache line, so that a tile's points fall in different cache sets.
constexpr int64_t kSkew = 16;

int64_t CountTiles(const ConvGeometry& g) {
  return g.batch * g.z.output * CeilDiv(g.y.output, kTile) * CeilDiv(g.x.output, kTile);
}

struct TileOrigin {
  int64_t image;
  int64_t y;
  int64_t x;
};

class TileBatch {
 public:
  TileBatch(const ConvGeometry& geometry, int64_t first, int64_t count)
      : g_(geometry),
        count_(count),
        row_stride_(RoundUp(g_.in_channels, ActiveGemmKernels<float>().lanes)),
        input_stride_(count * row_stride_ + kSkew),
        sums_stride_(count * kChunkChannels + kSkew),
        scratch_(kPoints * (input_stride_ + sums_stride_)),
        sums_(scratch_.data() + kPoints * input_stride_) {
    const int64_t across = CeilDiv(g_.x.output, kTile);
    const int64_t down = CeilDiv(g_.y.output, kTile);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t line = (first + i) / across;
      origins_[i] = {line / down, line % down * kTile, (first + i) % across * kTile};
      rows_[i] = scratch_.data() + i * row_stride_;
    }
  }

  void TransformInput(const float* input, const float* zeros) {
    for (int64_t tile = 0; tile < count_; ++tile) {
      const TileOrigin origin = origins_[tile];
      const float* pixels[kPoints];
      for (int64_t i = 0; i < kPatch; ++i) {
        const int64_t y = g_.y.Source(origin.y, i);
        const int64_t line = (origin.image * g_.y.input + y) * g_.x.input;
        for (int64_t j = 0; j < kPatch; ++j) {
          const int64_t x = g_.x.Source(origin.x, j);
          const bool inside = g_.y.Holds(y) && g_.x.Holds(x);
          pixels[i * kPatch + j] = inside ? input + (line + x) * g_.in_channels : zeros;
        }
      }
      kernels_.transform_input(pixels, g_.in_channels, scratch_.data() + tile * row_stride_,
                               input_stride_);
    }
  }

  // For a chunk of output channels, which starts at a panel.
  void Multiply(const PackedMatrix<float>& filter, int64_t begin, int64_t end) {
    const auto multiply = ActiveGemmKernels<float>().multiply;
    const int64_t width = filter.panel_width();
    const int64_t depth = g_.in_channels;
    const float* first_panel = filter.At(0, begin);
    for (int64_t point = 0; point < kPoints; ++point, first_panel += depth * width) {
      const RowTable<float> rows = {rows_, count_, 1, depth, point * input_stride_};
      const float* next_point = point + 1 < kPoints ? first_panel + depth * width : nullptr;
      const float* panel = first_panel;
      for (int64_t column = begin; column < end; column += width) {
        const float* next = column + width < end ? panel + filter.rows() * width : next_point;
        multiply(rows, {panel, width, std::min(width, end - column), next},
                 {sums_ + point * sums_stride_ + column - begin, kChunkChannels});
        panel = next;
      }
    }
  }

  bool TransformOutput(int64_t begin, int64_t end, const Output<float>& out) {
    bool finite = true;
    for (int64_t tile = 0; tile < count_; ++tile) {
      const auto [image, y, x] = origins_[tile];
      finite &= kernels_.transform_output(
          sums_ + tile * kChunkChannels, sums_stride_, end - begin,
          std::min(kTile, g_.y.output - y), std::min(kTile, g_.x.output - x), g_.x.output,
          out.At((image * g_.y.output + y) * g_.x.output + x, begin));
    }
    return finite;
  }

 private:
  const WinogradKernels& kernels_ = TFCORE_ISA_TABLE(kWinogradKernels);
  const ConvGeometry& g_;
  const int64_t count_;
  const int64_t row_stride_;
  const int64_t input_stride_;
  const int64_t sums_stride_;
  const AlignedArray<float> scratch_;  // the transformed input, then the sums
  float* const sums_;
  TileOrigin origins_[kMaxTilesPerTask];
  const float* rows_[kMaxTilesPerTask];
};

}  // namespace

bool WinogradPays(const ConvGeometry& g, bool filter_is_reused) {
  const auto fits = [](const ConvAxis& axis) {
    return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  if (g.groups != 1 || !g.z.IsIdentity() || !fits(g.y) || !fits(g.x)) return false;
  if (g.in_channels < 16) return false;
  // In multiply-adds for each pair of channels. Reading a weight from memory costs about as much as
  // 16 of them, transforming it 64, and transforming a point of a tile's channel 16. A few output
  // channels cost as much as 16 either way.
  const auto tiles = static_cast<double>(CountTiles(g));
  const double transforms = 16 * tiles *
                            (1 / static_cast<double>(g.in_channels) +
                             1 / static_cast<double>(std::max<int64_t>(g.out_channels, 16)));
  const double cost = kPoints * (std::max(tiles, 16.0) + transforms + (filter_is_reused ? 0 : 64));
  return cost < 0.9 * 9 * static_cast<double>(g.output_pixels());
}

PackedMatrix<float> WinogradFilter(const PackedMatrix<float>& filter) {
  const int64_t depth = filter.rows() / 9;
  const int64_t width = filter.panel_width();
  PackedMatrix<float> result(depth * kPoints, filter.columns());
  const auto transform = TFCORE_ISA_TABLE(kWinogradKernels).transform_filter;
  const auto cost = static_cast<double>(result.rows() * width);
  ParallelFor(CeilDiv(filter.columns(), width), cost, [&](int64_t begin, int64_t end) {
    for (int64_t column = begin * width; column < end * width; column += width) {
      transform(filter.At(0, column), result.At(0, column), depth * width, depth * width);
    }
  });
  return result;
}

bool WinogradConvolve(const ConvGeometry& g, const float* input, const PackedMatrix<float>& filter,
                      const Output<float>& out) {
  const int64_t tiles = CountTiles(g);
  const int64_t chunk = kChunkChannels / filter.panel_width() * filter.panel_width();
  const int64_t chunks = CeilDiv(g.out_channels, chunk);
  const int threads = ThreadsFor(static_cast<double>(tiles) *
                                 static_cast<double>(filter.rows() * filter.columns()));
  // Each batch of tiles reads the whole filter. Where there are too few for the threads, those
  // divide the channels instead, although each must then transform the same input.
  int64_t batches = CeilDiv(tiles, kMaxTilesPerTask);
  const int64_t shares = std::min(chunks, CeilDiv(threads, batches));
  batches = std::min(tiles, RoundUp(batches, CeilDiv(threads, shares)));

  const AlignedArray<float> zeros(g.in_channels);
  std::fill_n(zeros.data(), g.in_channels, 0.0f);
  std::atomic<bool> finite = true;
  ParallelTasks(batches * shares, [&](int64_t task) {
    const int64_t index = task / shares;
    const int64_t share = task % shares;
    const int64_t first = tiles * index / batches;
    TileBatch batch(g, first, tiles * (index + 1) / batches - first);
    batch.TransformInput(input, zeros.data());
    for (int64_t i = chunks * share / shares; i < chunks * (share + 1) / shares; ++i) {
      const int64_t end = std::min(g.out_channels, (i + 1) * chunk);
      batch.Multiply(filter, i * chunk, end);
      if (!batch.TransformOutput(i * chunk, end, out)) finite = false;
    }
  });
  return finite;
}

}  // namespace tfcore::simd
