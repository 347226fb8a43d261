#include "simd/bands.h"

#include <algorithm>
#include <numeric>

#include "base/thread_pool.h"
#include "simd/blocking.h"
#include "simd/winograd.h"

namespace tfcore::simd {
namespace {

// In elements. A thread's bands and the filters have to share a second-level cache.
constexpr int64_t kBandSize = 64 << 10;
constexpr int64_t kMostWeights = 128 << 10;
// A result stays in the cache anyway if a thread's share of it is smaller than this.
constexpr int64_t kLeastBanded = 16 << 10;
// Rows on the border between two tasks are computed by both, which may raise the work this much.
constexpr double kMostRepeated = 1.15;

using Stages = std::span<const ConvGeometry>;

struct Rows {
  int64_t size() const { return end - begin; }

  int64_t begin = 0;
  int64_t end = 0;
};

int64_t InputRowSize(const ConvGeometry& g) { return g.x.input * g.in_channels; }
int64_t CountWeights(const ConvGeometry& g) {
  return g.taps() * g.in_channels / g.groups * g.out_channels;
}

// The input rows under some output rows. There is at least one, even if all are padding.
Rows RowsUnder(const ConvAxis& y, Rows output) {
  const int64_t begin = std::clamp<int64_t>(y.Source(output.begin, 0), 0, y.input - 1);
  return {begin, std::clamp(y.Source(output.end - 1, y.taps - 1) + 1, begin + 1, y.input)};
}

// The most that there are under so many.
int64_t MostRowsUnder(const ConvAxis& y, int64_t rows) {
  return std::min(y.input, (rows - 1) * y.stride + (y.taps - 1) * y.dilation + 1);
}

// The multiply-adds for one image whose last stage is cut into `parts`.
double Work(Stages stages, int64_t parts) {
  double total = 0;
  int64_t rows = CeilDiv(stages.back().y.output, parts);
  for (size_t s = stages.size(); s-- > 0; rows = MostRowsUnder(stages[s].y, rows)) {
    total += static_cast<double>(rows * parts * stages[s].x.output * CountWeights(stages[s]));
  }
  return total;
}

// The elements between the stages, for a band of so many rows of the last one.
int64_t BandSize(Stages stages, int64_t rows) {
  int64_t total = 0;
  for (size_t s = stages.size() - 1; s > 0; --s) {
    rows = MostRowsUnder(stages[s].y, rows);
    total += rows * InputRowSize(stages[s]);
  }
  return total;
}

// Works down one image. Each stage but the first reads a window onto the result before it.
class Pipeline {
 public:
  Pipeline(Stages stages, int64_t band_rows, const float* image, BandStage compute)
      : stages_(stages), image_(image), compute_(compute) {
    for (size_t s = stages.size() - 1; s > 0; --s) {
      band_rows = MostRowsUnder(stages[s].y, band_rows);
      windows_[s].values = AlignedArray<float>(band_rows * InputRowSize(stages[s]));
    }
  }

  // `rows` lie below those of the last call.
  void Compute(size_t stage, Rows rows, const Output<float>& out) {
    ConvGeometry part = stages_[stage];
    const Rows under = RowsUnder(part.y, rows);
    const float* input =
        stage == 0 ? image_ + under.begin * InputRowSize(part) : MoveWindow(stage, under);
    part.batch = 1;
    part.y.padding = under.begin - part.y.Source(rows.begin, 0);
    part.y.input = under.size();
    part.y.output = rows.size();
    compute_(stage, part, input, out);
  }

 private:
  struct Window {
    AlignedArray<float> values;
    Rows rows;
  };

  const float* MoveWindow(size_t stage, Rows rows) {
    Window& window = windows_[stage];
    float* values = window.values.data();
    const int64_t row_size = InputRowSize(stages_[stage]);
    const int64_t kept = std::max<int64_t>(0, window.rows.end - rows.begin);
    if (kept > 0 && rows.begin > window.rows.begin) {
      std::copy_n(values + (rows.begin - window.rows.begin) * row_size, kept * row_size, values);
    }
    if (kept < rows.size()) {
      Compute(stage - 1, {rows.begin + kept, rows.end},
              {values + kept * row_size, stages_[stage].in_channels});
    }
    window.rows = rows;
    return values;
  }

  const Stages stages_;
  const float* const image_;
  const BandStage compute_;
  Window windows_[kMaxBandedStages];
};

// Images are cut only as far as it takes to give all threads about the same.
int64_t PartsOfAnImage(Stages stages) {
  const int64_t threads = NumThreads(), batch = stages[0].batch;
  return batch >= 8 * threads
             ? 1
             : std::min(threads / std::gcd(threads, batch), stages.back().y.output);
}

}  // namespace

bool BandsPay(Stages stages) {
  int64_t weights = 0, largest = 0;
  for (const ConvGeometry& g : stages) {
    if (WinogradPays(g, true)) return false;
    weights += CountWeights(g);
    if (&g != &stages.back()) largest = std::max(largest, g.output_pixels() * g.out_channels);
  }
  if (weights > kMostWeights || largest < kLeastBanded * NumThreads()) return false;
  const int64_t parts = PartsOfAnImage(stages);
  return stages[0].batch * parts >= NumThreads() &&
         Work(stages, parts) <= kMostRepeated * Work(stages, 1);
}

void ConvolveInBands(Stages stages, const float* input, const Output<float>& out,
                     BandStage compute) {
  const ConvGeometry &first = stages.front(), &last = stages.back();
  const int64_t parts = PartsOfAnImage(stages);
  const int64_t part_rows = CeilDiv(last.y.output, parts);
  int64_t most_rows = 1;
  while (most_rows < part_rows && BandSize(stages, most_rows + 1) <= kBandSize) ++most_rows;
  ParallelTasks(first.batch * parts, [&](int64_t task) {
    const int64_t image = task / parts, part = task % parts;
    const Rows rows = {last.y.output * part / parts, last.y.output * (part + 1) / parts};
    const int64_t step = EvenPiece(rows.size(), most_rows);
    Pipeline pipeline(stages, step, input + image * first.y.input * InputRowSize(first), compute);
    for (int64_t row = rows.begin; row < rows.end; row += step) {
      pipeline.Compute(stages.size() - 1, {row, std::min(rows.end, row + step)},
                       out.At((image * last.y.output + row) * last.x.output, 0));
    }
  });
}

}  // namespace tfcore::simd
